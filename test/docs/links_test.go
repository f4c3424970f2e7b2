package docs

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// link leads to a file of the repository, and perhaps to a heading there.
type link struct{ file, anchor string }

func (p page) links() (links []link) {
	for _, target := range captures(linkTarget, codeSpan.ReplaceAllString(p.prose, "")) {
		switch file, anchor, _ := strings.Cut(target, "#"); {
		case strings.Contains(file, "://"):
		case file == "":
			links = append(links, link{p.path, anchor})
		default:
			links = append(links, link{path.Join(path.Dir(p.path), file), anchor})
		}
	}
	return links
}

// anchors names the headings as GitHub does.
func (p page) anchors() (anchors []string) {
	for _, title := range captures(heading, p.prose) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return anchors
}

func TestLinksResolve(t *testing.T) {
	for _, p := range pages(t) {
		for _, l := range p.links() {
			if _, err := fs.Stat(repository, l.file); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if l.anchor != "" && !slices.Contains(readPage(t, l.file).anchors(), l.anchor) {
				t.Errorf("%s: %s has no heading #%s", p.path, l.file, l.anchor)
			}
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	unseen := map[string]page{}
	for _, p := range pages(t) {
		unseen[p.path] = p
	}
	var visit func(file string)
	visit = func(file string) {
		p := unseen[file]
		delete(unseen, file)
		for _, l := range p.links() {
			visit(l.file)
		}
	}
	visit("README.md")
	for file := range unseen {
		t.Errorf("no link leads to %s", file)
	}
}
