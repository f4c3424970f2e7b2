package install

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// gpg made these keys, and printed these fingerprints.
const (
	rsaFingerprint     = "557BFEA3019C861E3AE73CB4E44AD1F1F131A357"
	ed25519Fingerprint = "C21DFE31CA25ADE22491AF50FA280AEA8B5F82A2"
)

func testKey(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name + ".asc")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// raw returns the packets of a key as gpg wrote them.
func raw(t testing.TB, armoured string) []byte {
	block, err := armor.Decode(strings.NewReader(armoured))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(block.Body)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func armoured(packets ...[]byte) string {
	text := "-----BEGIN " + keyType + "-----\n\n"
	for line := range slices.Chunk(slices.Concat(packets...), 48) {
		text += base64.StdEncoding.EncodeToString(line) + "\n"
	}
	return text + "-----END " + keyType + "-----\n"
}

// contents describes every packet of one block, whichever way its length is written.
func contents(t testing.TB, armoured string) (all string) {
	reader := packet.NewOpaqueReader(bytes.NewReader(raw(t, armoured)))
	for p, err := reader.Next(); err == nil; p, err = reader.Next() {
		all += fmt.Sprintf("%d:%x\n", p.Tag, p.Contents)
	}
	return all
}

func TestSelectKey(t *testing.T) {
	rsa, ed25519 := testKey(t, "rsa"), testKey(t, "ed25519")
	both := armoured(raw(t, ed25519), raw(t, rsa))
	oneBlockWithChecksum := regexp.MustCompile(`^-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n[^-]+\n=.{4}\n-----END PGP PUBLIC KEY BLOCK-----\n$`)
	for name, c := range map[string]struct{ served, fingerprint, want string }{
		"as gpg armours it":      {rsa, rsaFingerprint, rsa},
		"any":                    {ed25519 + rsa, "", both},
		"headers and CRLF":       {strings.ReplaceAll(strings.Replace(rsa, "\n", "\nVersion: GnuPG v1\nComment: a-b\n", 1), "\n", "\r\n"), rsaFingerprint, rsa},
		"no empty line":          {strings.Replace(rsa, "\n\n", "\n", 1), rsaFingerprint, rsa},
		"another follows":        {both, ed25519Fingerprint, ed25519},
		"another comes first":    {both, rsaFingerprint, rsa},
		"another block follows":  {rsa + ed25519, rsaFingerprint, rsa},
		"an unknown key follows": {armoured(raw(t, rsa), []byte("\xc6\x01\x09")), rsaFingerprint, rsa},
	} {
		got, err := selectKey(c.served, c.fingerprint)
		if err != nil || !oneBlockWithChecksum.MatchString(got) || contents(t, got) != contents(t, c.want) {
			t.Errorf("%s: got %v and\n%s", name, err, got)
		}
	}

	if _, err := selectKey(rsa, ed25519Fingerprint); fmt.Sprint(err) != "its fingerprint is "+rsaFingerprint+", not "+ed25519Fingerprint {
		t.Errorf("another key: got %v", err)
	}
	for name, served := range map[string]string{
		"a web page":      "<html>",
		"cut off":         ed25519 + rsa[:len(rsa)/2],
		"a short packet":  armoured(raw(t, rsa)[:100]),
		"a secret key":    armoured([]byte{0x95}, raw(t, rsa)[1:]),
		"a secret subkey": armoured(raw(t, rsa), []byte{0x9d}, raw(t, rsa)[1:]),
	} {
		if _, err := selectKey(served, ""); !errors.Is(err, errNoKey) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzSelectKey(f *testing.F) {
	f.Add(slices.Concat(raw(f, testKey(f, "rsa")), raw(f, testKey(f, "ed25519"))))
	f.Fuzz(func(t *testing.T, packets []byte) {
		key, err := selectKey(armoured(packets), rsaFingerprint)
		if _, other := selectKey(key, ed25519Fingerprint); err == nil && other == nil {
			t.Error("a key that was not asked for came along")
		}
	})
}
