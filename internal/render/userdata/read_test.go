package userdata

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/joinery/joinery/internal/property"
)

func released(t testing.TB) ([]byte, *Contents) {
	t.Helper()
	data, err := os.ReadFile("../../../generator/testdata/v1/worker-general.userdata")
	if err != nil {
		t.Fatal(err)
	}
	contents, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return data, contents
}

func TestReadTakesEveryFormOfTransport(t *testing.T) {
	data, want := released(t)
	encoded := base64.StdEncoding.EncodeToString(Gzip(data))
	for name, form := range map[string]string{
		"gzip":           string(Gzip(data)),
		"wrapped base64": encoded[:76] + "\r\n" + encoded[76:] + "\n",
		"CRLF":           strings.ReplaceAll(string(data), "\n", "\r\n"),
	} {
		if got, err := Read([]byte(form)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the contents differ (%v)", name, err)
		}
	}
}

func TestReadNamesWhyItRefuses(t *testing.T) {
	data, _ := released(t)
	header, _, _ := bytes.Cut(withoutOutscaleSection(data), []byte("\n\n"))
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"byte-order mark": {slices.Concat([]byte("\ufeff"), data), errMarked},
		"UTF-16":          {[]byte("\xff\xfeC\x00o\x00"), errMarked},
		"cut off":         {data[:len(data)/2], errDamaged},
		"gzip bomb":       {bytes.Repeat(Gzip(make([]byte, 1<<20)), 1000), errTooBig},
		"endless header":  {slices.Concat(bytes.Repeat([]byte("A: b\n"), maxHeader), withoutOutscaleSection(data)), errForeign},
		"endless parts":   {slices.Concat(header, bytes.Repeat([]byte("\n\n--"+boundary), 2*maxParts)), errForeign},
	} {
		if _, err := Read(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestDamageNeverYieldsAnotherPlan(t *testing.T) {
	data, want := released(t)
	rapid.Check(t, func(t *rapid.T) {
		// rapid favours the ends of a range, and the plan is in the middle.
		from := rapid.IntRange(0, 1<<30).Draw(t, "from") * 7919 % len(data)
		to := min(from+rapid.IntRange(0, 40).Draw(t, "length"), len(data))
		got, err := Read(slices.Concat(data[:from], []byte(property.Text().Draw(t, "text")), data[to:]))
		if err == nil && !reflect.DeepEqual(got.Plan, want.Plan) {
			t.Fatal("the plan changed, and nothing was reported")
		}
	})
}

func FuzzRead(f *testing.F) {
	data, _ := released(f)
	f.Add(data)
	f.Add(Gzip(data))
	f.Add(withoutOutscaleSection(data))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Read(data)
		if (got == nil) == (err == nil) || err != nil && strings.Contains(err.Error(), "BEGIN CERTIFICATE") {
			t.Errorf("got %v, %v", got, err)
		}
	})
}
