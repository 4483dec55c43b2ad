package statedir

import "path/filepath"

// Run is the folder with what is kept of one assignment.
type Run string

// String returns the folder's path.
func (r Run) String() string { return string(r) }

// Brief is the file with what the worker was told.
func (r Run) Brief() string { return filepath.Join(string(r), "brief.md") }

// Log is the file with the worker's output.
func (r Run) Log() string { return filepath.Join(string(r), "log") }

// Result is the file with what the worker handed in.
func (r Run) Result() string { return filepath.Join(string(r), "result.json") }

// Tally is the file with what the worker has used so far.
func (r Run) Tally() string { return filepath.Join(string(r), "tally.json") }

// Worker is the file that says which agent the worker is. Its time is that of the worker's last hook or call.
func (r Run) Worker() string { return filepath.Join(string(r), "belay-worker") }
