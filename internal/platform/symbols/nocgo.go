//go:build !cgo

package symbols

import "errors"

const hasTreeSitter = false

func parseWithTreeSitter(_, language string, _ []byte) (File, error) {
	return File{}, errors.New("this Belay was built without cgo, and so does not read " + language)
}
