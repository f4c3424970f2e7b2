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
	commandWords = regexp.MustCompile(`^joinery((?: [a-z]+)+)`)
	flagName     = regexp.MustCompile(`(--[a-z-]+)`)
	makeCall     = regexp.MustCompile(`(?m)(?:^| )make ([a-z][\w-]*)`)
	makeTarget   = regexp.MustCompile(`(?m)^([\w-]+):`)
)

func TestMentionedCommandsAndFlagsExist(t *testing.T) {
	for _, p := range pages(t) {
		for _, span := range captures(codeSpan, p.prose) {
			for _, words := range captures(commandWords, span) {
				code, help := joinery(t, append(strings.Fields(words), "--help")...)
				if code != 0 {
					t.Errorf("%s: `%s`: %s", p.path, span, help)
				}
				for _, flag := range captures(flagName, span) {
					if !slices.Contains(captures(flagName, help), flag) {
						t.Errorf("%s: `%s`: there is no flag %s", p.path, span, flag)
					}
				}
			}
		}
	}
}

func TestMentionedMakeTargetsExist(t *testing.T) {
	targets := captures(makeTarget, read(t, "Makefile"))
	for _, p := range pages(t) {
		code := captures(codeSpan, p.prose)
		for _, b := range p.blocks {
			if b.language == "sh" {
				code = append(code, comment.ReplaceAllString(b.text, ""))
			}
		}
		for _, target := range captures(makeCall, strings.Join(code, "\n")) {
			if !slices.Contains(targets, target) {
				t.Errorf("%s: the Makefile has no target %s", p.path, target)
			}
		}
	}
}

var (
	messageTable = regexp.MustCompile(`(?m)^\| Message \|.*\n((?:\|.*\n)+)`)
	firstCell    = regexp.MustCompile(`(?m)^\|([^|]*)`)
)

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	rows := strings.Join(captures(messageTable, read(t, "docs/troubleshooting.md")), "")
	messages := captures(codeSpan, strings.Join(captures(firstCell, rows), ""))
	if len(messages) == 0 {
		t.Fatal("the page quotes no message")
	}
	source := programSource(t)
	for _, message := range messages {
		// The runner's engine puts these words before whatever a step waits for.
		for part := range strings.SplitSeq(strings.TrimPrefix(message, "waiting for "), "...") {
			if !strings.Contains(source, part) {
				t.Errorf("%q: nothing prints %q", message, part)
			}
		}
	}
}

var jsonKey = regexp.MustCompile(`"(\w+)":`)

func TestJSONBlocksHaveRealKeys(t *testing.T) {
	tags := captures(regexp.MustCompile(`json:"(\w+)`), programSource(t))
	eachBlock(t, "json", func(t *testing.T, b block) {
		for _, key := range captures(jsonKey, b.text) {
			if !slices.Contains(tags, key) {
				t.Errorf("no type has the key %q", key)
			}
		}
	})
}

func TestGoBlocksAreFromTheSource(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	source := squeeze(programSource(t))
	eachBlock(t, "go", func(t *testing.T, b block) {
		if !strings.Contains(source, squeeze(b.text)) {
			t.Errorf("no file has\n%s", b.text)
		}
	})
}

var goComment = regexp.MustCompile(`(?m)^\s*//.*$`)

// programSource is the text of both programs, without their tests and comments.
func programSource(t *testing.T) string {
	t.Helper()
	var source strings.Builder
	for _, dir := range []string{"cluster", "internal", "runner", "templates"} {
		err := fs.WalkDir(repository, dir, func(name string, _ fs.DirEntry, err error) error {
			if kind := path.Ext(name); kind == ".tmpl" || kind == ".go" && !strings.HasSuffix(name, "_test.go") {
				source.WriteString(goComment.ReplaceAllString(read(t, name), ""))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return source.String()
}
