package record

// File is one path of a change. Contents stay out of the log.
type File struct {
	Path   string `json:"path"`
	Before Image  `json:"before,omitzero"`
	After  Image  `json:"after,omitzero"`
	// Where a version has CRLF, these are its hashes with LF, as git may store it.
	BeforeLF string `json:"before_lf,omitempty"`
	AfterLF  string `json:"after_lf,omitempty"`

	Lines  Lines `json:"lines,omitzero"`
	Shared bool  `json:"shared,omitempty"` // others had lines in the file, which are no part of the change
}

// Lines sums up what a change does to a text file, whatever else the file holds.
type Lines struct {
	Sum   string `json:"sum"`   // the hashes of the added lines less those of the removed ones
	Count int    `json:"count"` // of both
}

// Op says in a word what happens to the file.
func (f File) Op() string {
	switch {
	case !f.Before.Exists():
		return "create"
	case !f.After.Exists():
		return "delete"
	case f.Before.SHA256 == f.After.SHA256:
		return "mode"
	default:
		return "update"
	}
}

// Image identifies a version of a file. The zero Image is no file.
type Image struct {
	SHA256 string `json:"sha256"`
	Mode   string `json:"mode"`
}

// Exists reports whether the image is of a file.
func (i Image) Exists() bool { return i.SHA256 != "" }

// Files returns the paths of a change, or none if they were erased.
func (r *Record) Files() []File {
	var files []File
	if err := r.Decode(Files, &files); err != nil {
		return nil
	}
	return files
}
