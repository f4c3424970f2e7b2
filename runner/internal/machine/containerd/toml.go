package containerd

import (
	"slices"
	"strings"
)

// document is TOML as lines, so that an edit keeps all else as its author wrote it. It
// knows tables and plain keys. containerd itself checks what comes of an edit.
type document []string

func parse(text string) document {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func (d document) String() string { return strings.Join(d, "\n") + "\n" }

// entry is a key and its value, or with no key a table's header, on lines [start, end).
type entry struct {
	table, key, value string
	start, end        int
}

// bare spells a name without its quotes and spaces.
var bare = strings.NewReplacer(`"`, "", "'", "", " ", "", "\t", "").Replace

func (d document) entries() (entries []entry) {
	table := ""
	for i := 0; i < len(d); {
		e, text, depth := entry{start: i}, "", 0
		for open := true; open && i < len(d); open = depth > 0 {
			code, change := withoutComment(d[i])
			text, depth, i = text+code, depth+change, i+1
		}
		text = strings.TrimSpace(text)
		if strings.HasPrefix(text, "[") {
			table = bare(strings.Trim(text, "[]"))
		} else if key, value, found := strings.Cut(text, "="); found {
			e.key, e.value = bare(key), strings.TrimSpace(value)
		} else {
			continue
		}
		e.table, e.end = table, i
		entries = append(entries, e)
	}
	return entries
}

// withoutComment also returns how many more brackets a line opens than it closes.
func withoutComment(line string) (code string, depth int) {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == '#':
			return line[:i], depth
		}
	}
	return line, depth
}

// setting is where a value belongs. Its table is written as in a header.
type setting struct{ table, key string }

func (d document) find(s setting) (entry, bool) {
	for _, e := range d.entries() {
		if e.table == bare(s.table) && e.key == s.key {
			return e, true
		}
	}
	return entry{}, false
}

func (d document) has(s setting) bool {
	_, found := d.find(s)
	return found
}

// list returns the items of an array, or a single value, without quotes.
func (d document) list(s setting) []string {
	e, _ := d.find(s)
	return strings.FieldsFunc(bare(e.value), func(r rune) bool { return r == '[' || r == ']' || r == ',' || r == '\r' })
}

func (d document) get(s setting) string { return strings.Join(d.list(s), ",") }

// hasBelow reports whether any key is set in a table or beneath it.
func (d document) hasBelow(table string) bool {
	return slices.ContainsFunc(d.entries(), func(e entry) bool { return e.key != "" && strings.HasPrefix(e.table+".", bare(table)+".") })
}

// with returns the document with a value, which is in TOML, set.
func (d document) with(s setting, value string) document {
	line := s.key + " = " + value
	if old, found := d.find(s); found {
		first := d[old.start]
		indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
		return slices.Concat(d[:old.start], document{indent + line}, d[old.end:])
	}
	if s.table == "" {
		return slices.Concat(document{line}, d)
	}
	if header, found := d.find(setting{table: s.table}); found {
		return slices.Concat(d[:header.end], document{"  " + line}, d[header.end:])
	}
	return slices.Concat(d, document{"", "[" + s.table + "]", "  " + line})
}

func quote(text string) string { return `"` + text + `"` }

func array(items []string) string {
	if len(items) == 0 {
		return "[]"
	}
	return "[" + quote(strings.Join(items, `", "`)) + "]"
}
