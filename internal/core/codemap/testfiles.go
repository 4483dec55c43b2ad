package codemap

import (
	"path"
	"strings"
)

// subjectOf returns a file's name without its extension and without what marks it as a test, and whether it had such
// a mark.
func subjectOf(file string) (subject string, isMarked bool) {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	subject = strings.TrimPrefix(stem, "test_")
	for _, mark := range []string{"_test", ".test", "_spec", ".spec", "Tests", "Test"} {
		subject = strings.TrimSuffix(subject, mark)
	}
	return subject, subject != stem
}

// isTest reports whether a file is a test by its name, or by the folder that it is in.
func isTest(file string) bool {
	_, isMarked := subjectOf(file)
	return isMarked || isTestFolder(path.Dir(file))
}

// isTestFolder reports whether a folder is for tests, or is inside one that is.
func isTestFolder(folder string) bool {
	for name := range strings.SplitSeq(folder, "/") {
		switch name {
		case "test", "tests", "__tests__", "spec", "testdata":
			return true
		}
	}
	return false
}

// isTestOf reports whether a file is named as the test of another. Go keeps the two in one folder.
func isTestOf(test, file string) bool {
	tested, isMarked := subjectOf(test)
	if !isMarked {
		return false
	}
	if subject, _ := subjectOf(file); subject != tested {
		return false
	}
	return path.Ext(test) != ".go" || path.Dir(test) == path.Dir(file)
}
