package yamldoc

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// toText undoes what editors and shells do to a file: UTF-16, a byte-order mark
// and foreign line ends.
func toText(source []byte) string {
	if order, ok := utf16Order(source); ok {
		if decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(source); err == nil {
			source = decoded
		}
	}
	text := strings.TrimLeft(string(source), "\ufeff")
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func utf16Order(source []byte) (unicode.Endianness, bool) {
	if len(source) < 2 || len(source)%2 != 0 {
		return unicode.BigEndian, false
	}
	if bytes.HasPrefix(source, []byte{0xff, 0xfe}) || source[0] != 0 && source[1] == 0 {
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, bytes.HasPrefix(source, []byte{0xfe, 0xff}) || source[0] == 0 && source[1] != 0
}

// checkCharacters finds the first thing that is not printable UTF-8.
func checkCharacters(lines []string) *Problem {
	for i, line := range lines {
		column := 0
		for offset, r := range line {
			column++
			switch {
			case r == utf8.RuneError && !strings.HasPrefix(line[offset:], string(utf8.RuneError)):
				return newProblem(i+1, column, fmt.Sprintf("byte 0x%02X is not UTF-8; save the file as UTF-8", line[offset]))
			case r == 0 && i > 0:
				return newProblem(i+1, column, "found a NUL byte, as when PowerShell's >> adds UTF-16 to a file; save the whole file as UTF-8")
			case r == 0:
				return newProblem(i+1, column, "found a NUL byte, as in UTF-32 or a file that is not text; save it as UTF-8")
			case r < ' ' && r != '\t', r == 0x7f:
				return newProblem(i+1, column, fmt.Sprintf("found the control character %U; remove it, or check that this is a YAML file", r))
			}
		}
	}
	return nil
}
