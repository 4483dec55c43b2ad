//go:build !cgo

package symbols

import "errors"

const hasTreeSitter = false

func parseWithTreeSitter(_, language string, _ []byte) (File, error) {
	return File{}, lacksCgo(language)
}

func outlineWithTreeSitter(_, language string, _ []byte) (Outline, error) {
	return Outline{}, lacksCgo(language)
}

func usesWithTreeSitter(_, language string, _ []byte, _ map[string]bool) ([]Use, error) {
	return nil, lacksCgo(language)
}

func lacksCgo(language string) error {
	return errors.New("this Belay was built without cgo, and so does not read " + language)
}
