package specschema

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec"
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/spec.md")

const (
	referencePath  = "../../../docs/spec.md"
	updateCommand  = "go test ./internal/spec/specschema -update"
	referenceStart = "<!-- Generated from internal/spec/specschema by: " + updateCommand + " -->\n"
	referenceEnd   = "<!-- End of the generated part. -->\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, hasStart := strings.Cut(string(page), referenceStart)
	written, after, hasEnd := strings.Cut(rest, referenceEnd)
	switch want := newCatalogue().reference(); {
	case !hasStart || !hasEnd:
		t.Fatalf("%s must have the lines\n%s%s", referencePath, referenceStart, referenceEnd)
	case *update:
		if err := os.WriteFile(referencePath, []byte(before+referenceStart+want+referenceEnd+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case written != want:
		t.Errorf("%s is stale; run: %s", referencePath, updateCommand)
	}
}

// section is a type with a table of its own. The keys of any other are listed below the key that holds it.
type section struct {
	title string
	t     reflect.Type
}

var sections = []section{
	{"Cluster", reflect.TypeFor[spec.Spec]()},
	{"Control planes", reflect.TypeFor[spec.ControlPlane]()},
	{"Pool", reflect.TypeFor[spec.Pool]()},
	{"Node", reflect.TypeFor[spec.Node]()},
	{"Argument", reflect.TypeFor[v1beta4.Arg]()},
	{"Runner", reflect.TypeFor[spec.Runner]()},
	{"Source of keys", reflect.TypeFor[plan.SecretsSource]()},
	{"Host", reflect.TypeFor[spec.Host]()},
	{"Package mirror", reflect.TypeFor[plan.Repository]()},
	{"Machine", reflect.TypeFor[spec.Machine]()},
	{"SSH", reflect.TypeFor[spec.SSH]()},
	{"Hooks", reflect.TypeFor[spec.Hooks]()},
	{"Hook", reflect.TypeFor[plan.Hook]()},
	{"Add-on", reflect.TypeFor[spec.Addon]()},
}

func sectionLink(t reflect.Type) string {
	i := slices.IndexFunc(sections, func(s section) bool { return s.t == t })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("[%s](#%s)", sections[i].title, strings.ToLower(strings.ReplaceAll(sections[i].title, " ", "-")))
}

func (c catalogue) reference() string {
	var page strings.Builder
	for _, s := range sections {
		fmt.Fprintf(&page, "\n### %s\n\n| Field | Takes | Default | Meaning |\n|---|---|---|---|\n", s.title)
		c.writeRows(&page, s.t, "")
	}
	return page.String() + "\n"
}

func (c catalogue) writeRows(page *strings.Builder, t reflect.Type, prefix string) {
	for _, key := range yamldoc.Keys(t) {
		f := c.field(key, "")
		meaning := f.text
		if f.see != "" {
			meaning += " [More](" + f.see + ")"
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s | %s |\n", prefix, key.Name, f.takes(key.Type), f.defaultCell(), meaning)
		if inner := structIn(key.Type); inner != nil && f.manual == "" && sectionLink(inner) == "" {
			c.writeRows(page, inner, prefix+key.Name+".")
		}
	}
}

// structIn returns the struct that t is, points to or holds, or nil.
func structIn(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		return structIn(t.Elem())
	case yamldoc.KindFor(t) == yamldoc.Map:
		return t
	}
	return nil
}

func (f field) takes(t reflect.Type) string {
	switch kind := t.Kind(); {
	case f.choices != nil:
		return "`" + strings.Join(f.choices, "`, `") + "`"
	case f.manual != "":
		return "[upstream fields](" + f.manual + ")"
	case sectionLink(t) != "":
		return sectionLink(t)
	case kind == reflect.Pointer:
		return f.takes(t.Elem())
	case kind == reflect.Slice:
		return "list of " + f.takes(t.Elem())
	case kind == reflect.Map:
		return "map of " + f.takes(t.Elem())
	case t == reflect.TypeFor[plan.Duration]():
		return "duration"
	}
	return map[reflect.Kind]string{reflect.Struct: "map", reflect.String: "text", reflect.Int: "number", reflect.Bool: "boolean"}[t.Kind()]
}

func (f field) defaultCell() string {
	switch {
	case f.required:
		return "required"
	case f.value != nil:
		return fmt.Sprintf("`%v`", f.value)
	}
	return f.fallback
}
