package statedir

// Dispatches holds a note of each dispatch that runs or was cut short, and beside it the lock that its process holds.
func (d Dir) Dispatches() string { return d.join("dispatches") }
