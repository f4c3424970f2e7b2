// Package docs holds the README and the pages under docs/ to the code.
package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// repository is absolute, since tests change folder.
var repository = func() fs.FS {
	root, err := filepath.Abs("../..")
	if err != nil {
		panic(err)
	}
	return os.DirFS(root)
}()

// page is a Markdown file, split into its fenced blocks and the rest.
type page struct {
	path   string
	prose  string
	blocks []block
}

type block struct {
	page, language, text string
	line                 int
}

func (b block) String() string { return fmt.Sprintf("%s:%d", filepath.Base(b.page), b.line) }

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := fs.ReadFile(repository, path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	p := page{path: path}
	var open *block
	for i, line := range strings.SplitAfter(read(t, path), "\n") {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			open = &block{page: path, language: language, line: i + 1}
		case isFence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line
		default:
			p.prose += line
		}
	}
	if open != nil {
		t.Fatalf("%s: the block never ends", open)
	}
	return p
}

func pages(t *testing.T) []page {
	t.Helper()
	paths, err := fs.Glob(repository, "docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no pages (%v)", err)
	}
	all := []page{readPage(t, "README.md")}
	for _, path := range paths {
		all = append(all, readPage(t, path))
	}
	return all
}

// eachBlock runs a subtest for every block in a language.
func eachBlock(t *testing.T, language string, test func(*testing.T, block)) {
	t.Helper()
	found := false
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if b.language == language {
				found = true
				t.Run(b.String(), func(t *testing.T) { test(t, b) })
			}
		}
	}
	if !found {
		t.Fatalf("no page has a %s block", language)
	}
}

var codeSpan = regexp.MustCompile("`([^`]+)`")

// captures returns the first group of every match.
func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
