package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// stdinName stands for standard input where a flag takes a file.
const stdinName = "-"

// input joins the input file, the flags, and the files that flags name.
func (r *run) input(t schema.Type, line commandLine) (schema.Object, error) {
	input, err := r.readInputFile(t, line.inputFile)
	if err != nil {
		return nil, err
	}

	for _, flag := range line.fields {
		field, _ := t.Field(flag.Name)
		words, _ := flag.Value.(schema.Typed)
		if !field.Stream || !isFileName(words) {
			input = input.With(flag.Name, flag.Value)
			continue
		}

		content, err := r.readText(field, words[0])
		if err != nil {
			return nil, err
		}
		input = input.With(flag.Name, content)
	}
	return input, nil
}

// isFileName tells a file's name from the text itself, which such a flag takes too.
func isFileName(words schema.Typed) bool {
	return len(words) == 1 && words[0] != "" && !strings.Contains(words[0], "\n")
}

func (r *run) readInputFile(t schema.Type, name string) (schema.Object, error) {
	if name == "" {
		return nil, nil
	}

	file, closeFile, err := r.open("input", name)
	if err != nil {
		return nil, err
	}
	defer closeFile()

	input, err := schema.Read(file, name)
	if name == stdinName { // a program is held to the schema
		return input, err
	}
	if invalid, ok := errors.AsType[*fault.Error](err); ok {
		invalid.Message = strings.Replace(invalid.Message, "input:", name+":", 1)
	}
	if err != nil {
		return nil, err
	}

	t.Loosen(input)
	return input, nil
}

func (r *run) readText(field schema.Field, name string) (string, error) {
	file, closeFile, err := r.open(field.Name, name)
	if err != nil {
		return "", err
	}
	defer closeFile()

	limit := min(field.Format.Limit(), schema.MaxContent) // such a flag takes no base64
	data, err := fsx.ReadAll(fsx.LimitText(file, limit))
	if fsx.IsTooLarge(err) {
		return "", fault.Issues{{Path: field.Name, Message: err.Error()}}.Err()
	}
	return string(data), err
}

// open opens the file that a flag names. It does not wrap stdin, which may be a file that knows its size.
func (r *run) open(flag, name string) (file io.Reader, closeFile func(), err error) {
	if name == stdinName {
		return r.In, func() {}, nil
	}

	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.dir, path)
	}
	if isNoFile(path) {
		issues := fault.Issues{{Path: flag, Message: "there is no file " + schema.Quote(name)}}
		return nil, nil, issues.As(fault.Invalid).WithHint("--%s takes the name of a file, or - for stdin.", flag)
	}

	opened, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	return opened, func() { _ = opened.Close() }, nil
}

func isNoFile(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return fsx.Missing(err) || errors.Is(err, syscall.ENAMETOOLONG)
	}
	return info.IsDir()
}
