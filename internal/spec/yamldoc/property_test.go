package yamldoc

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	libyaml "go.yaml.in/yaml/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/joinery/joinery/internal/property"
)

// value is a document in which every scalar is text. A nil *value is null.
type value struct {
	Text   string
	Items  []*value
	Fields map[string]*value
}

func (v *value) UnmarshalYAML(unmarshal func(any) error) error {
	if unmarshal(&v.Text) == nil || unmarshal(&v.Items) == nil {
		return nil
	}
	return unmarshal(&v.Fields)
}

func (v *value) String() string {
	text, _ := json.Marshal(v)
	return string(text)
}

func valueOf(n *Node) *value {
	v := &value{Text: n.Text}
	switch n.Kind {
	case Null:
		return nil
	case List:
		v.Items = []*value{}
		for _, item := range n.Items {
			v.Items = append(v.Items, valueOf(item))
		}
	case Map:
		v.Fields = map[string]*value{}
		for _, field := range n.Fields {
			v.Fields[field.Key.Text] = valueOf(field.Value)
		}
	}
	return v
}

// typed generates a block of YAML in the many ways that people lay one out.
func typed(t *rapid.T, indent string, list bool, depth int) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	word := func() string {
		return pick("a", "a b", "no", "0644", "1.30", "22:22", "a=b:NoSchedule", "fd00::/56", "http://a:1/b", "-v", "a#b", "$(id)", "é",
			`"a: b"`, `'it''s'`, `"a\n\u00e9"`, `""`, "~", "!!str 1", "&n a:b")
	}
	comment := func() string { return pick("", "", " ", " # c", "  # c: d", "\n", "\n# c") }
	var text strings.Builder
	for i := range rapid.IntRange(1, 3).Draw(t, "entries") {
		head, inner := fmt.Sprintf(pick("k%d:", `"k%d":`, "k%d :"), i), indent+pick(" ", "  ", "    ")
		if list {
			head = "-"
		}
		text.WriteString(indent + head)
		switch form := rapid.IntRange(0, 8).Draw(t, "form"); {
		case form == 0:
			text.WriteString(pick("", " &n") + comment() + "\n")
		case form == 1:
			fmt.Fprintf(&text, " {a: %s, b: [%s,%s%s]}%s\n", word(), word(), pick(" ", "\n"+inner), word(), comment())
		case form == 2:
			fmt.Fprintf(&text, " curl a\tb\n%s%s\n%s%s%s\n", inner, pick("-o c", "- c", "| sh", "c\n"), inner+pick("", "  "), pick("-v", "d"), comment())
		case form == 3:
			fmt.Fprintf(&text, " %s\n%sa: b # c\n%[2]s%s\n%[2]s- d%[4]s\n", pick("|", "|-", "|+", ">", ">- # c"), inner, pick("", "  e", "---", "e\tf"), pick("", " "))
		case form > 5 && depth > 0:
			innerList := rapid.Bool().Draw(t, "list")
			if innerList && !list {
				inner = pick(inner, indent)
			}
			text.WriteString(pick("", " &n") + comment() + "\n" + typed(t, inner, innerList, depth-1))
		default:
			text.WriteString(" " + word() + comment() + "\n")
		}
	}
	return text.String()
}

// The reference is the parser that kubectl uses, a port of the one behind cloud-init's.
func TestAgreesWithAnotherParser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			source := typed(t, "", false, 2)
			var want *value
			if err := libyaml.Unmarshal([]byte(source), &want); err != nil {
				t.Fatalf("%q is not YAML: %v", source, err)
			}
			doc, ok := Parse([]byte(source))
			if !ok {
				t.Fatalf("%q: %v", source, doc.Problems())
			}
			if got := valueOf(doc.root); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q:\n got %v\nwant %v", source, got, want)
			}
		}
	})
}

func TestAnyTextSurvivesAnyWayOfSaving(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := property.Text().Draw(t, "before") + "x" + property.Text().Draw(t, "after")
		marshal := rapid.SampledFrom([]func(any) ([]byte, error){json.Marshal, libyaml.Marshal}).Draw(t, "format")
		source, err := marshal(map[string][]string{"list": {text, "end"}})
		if err != nil {
			t.Fatal(err)
		}
		// JSON leaves DEL as it is. YAML 1.1 breaks lines at the two separators, and YAML 1.2 does not.
		if strings.ContainsAny(string(source), "\x7f\u2028\u2029") {
			source = fmt.Appendf(nil, "list: [%+q, end]", text)
		}
		saved := strings.ReplaceAll(string(source), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		if rapid.Bool().Draw(t, "UTF-16") {
			if saved, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved); err != nil {
				t.Fatal(err)
			}
		}
		if got, problems := decode(saved); len(problems) > 0 || !reflect.DeepEqual(got.List, []string{text, "end"}) {
			t.Fatalf("%q: got %q, problems %v", source, got.List, problems)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("%YAML 1.2\n---\ntext: >-\n  a\nlist:\n- &a\n- *a\n- b\n  -c # d\ntags: {<<: {a: b}, ? c : !!str 1:2}\n...\n"))
	f.Add([]byte(`{"count": 3.0, "on": "yes", "more": [{"wait": "1m", "list": [a:b, "\ud83d\ude00"]}]}`))
	f.Add([]byte("\xff\xfea\x00:\x00 \x00b\x00"))
	f.Fuzz(func(t *testing.T, source []byte) {
		doc, ok := Parse(source)
		if ok {
			doc.Decode(&sample{})
		}
		failed := false
		for _, p := range doc.Problems() {
			failed = failed || !p.Warning
			if p.Message == "" || !utf8.ValidString(p.Message) || p.Line < 1 || p.Column < 1 {
				t.Errorf("a problem that cannot be shown: %+v", p)
			}
		}
		if failed != doc.Failed() || !ok && !failed {
			t.Errorf("ok is %t and failed %t, with problems %v", ok, doc.Failed(), doc.Problems())
		}
	})
}
