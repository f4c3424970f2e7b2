package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/spec"
	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// stdinName stands for standard input wherever a file is named.
const stdinName = "-"

// readInput reads a file or standard input. It stops one byte past the limit,
// which is enough for a parser to see that the input is too large.
func readInput(c *cli.Context, path string, limit int64) ([]byte, error) {
	input, err := openInput(c, path)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	data, err := io.ReadAll(io.LimitReader(input, limit+1))
	return data, unreadable(path, err)
}

func openInput(c *cli.Context, path string) (io.ReadCloser, error) {
	if path == stdinName {
		return io.NopCloser(c.App.Reader), nil
	}
	file, err := os.Open(path)
	return file, unreadable(path, err)
}

func unreadable(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return usageError{fmt.Errorf("cannot read %s: %w", displayName(path), err)}
}

func displayName(path string) string {
	if path == stdinName {
		return "<stdin>"
	}
	return path
}

// loadSpec reads the command's one argument.
func loadSpec(c *cli.Context) (*generator.Spec, error) {
	if err := expectArguments(c, 1, 1); err != nil {
		return nil, err
	}
	return parseSpec(c)
}

// besideSpec reads the files that a spec names, starting from the spec's own folder.
func besideSpec(c *cli.Context) spec.ReadFile {
	return func(name string) ([]byte, error) {
		if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
			name = filepath.Dir(c.Args().First()) + string(filepath.Separator) + name
		}
		return readInput(c, name, spec.MaxFileSize)
	}
}

// parseSpec reads the first argument. It takes a warning for an error under --strict.
func parseSpec(c *cli.Context) (*generator.Spec, error) {
	if c.IsSet(endpointFlag) && c.String(endpointFlag) == "" {
		return nil, usagef(c, "--endpoint is empty")
	}
	source, err := readInput(c, c.Args().First(), yamldoc.MaxSize)
	if err != nil {
		return nil, err
	}
	parsed, err := generator.ParseSpec(displayName(c.Args().First()), source,
		generator.WithEndpoint(c.String(endpointFlag)), generator.WithFiles(besideSpec(c)))
	problems, _ := errors.AsType[generator.Problems](err)
	if err == nil && c.Bool(strictFlag) {
		problems = parsed.Warnings()
	}
	if len(problems) == 0 {
		return parsed, err
	}
	for i := range problems {
		if c.Bool(strictFlag) {
			problems[i].Severity = generator.Error
		}
		if problems[i].Path == "endpoint" && c.IsSet(endpointFlag) {
			problems[i].Path = "--endpoint"
		}
	}
	return nil, problems
}
