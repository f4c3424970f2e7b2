package secrets

import (
	"os"
	"strings"
	"testing"
)

// FuzzParse checks that no damage to a secrets file gets a line of a key, or the token, into an error.
func FuzzParse(f *testing.F) {
	whole, err := os.ReadFile("../../generator/testdata/v1/fixture.secrets.yaml")
	if err != nil {
		f.Fatal(err)
	}
	s, err := Parse(whole)
	if err != nil {
		f.Fatal(err)
	}
	hidden := []string{s.WorkerToken[7:], strings.Split(s.CA.Key, "\n")[1][20:], strings.Split(s.ServiceAccountKey, "\n")[2]}
	for _, secret := range hidden {
		at := uint(strings.Index(string(whole), secret))
		for _, slip := range []string{"", "\n", "\n&", "\n*", "\n!", "\n|", ": ", `"\`} {
			f.Add(at, uint8(0), slip)
		}
	}
	f.Fuzz(func(t *testing.T, at uint, length uint8, slip string) {
		from := int(at % uint(len(whole)))
		_, err := Parse([]byte(string(whole[:from]) + slip + string(whole[min(from+int(length), len(whole)):])))
		for _, secret := range hidden {
			if err != nil && strings.Contains(err.Error(), secret) {
				t.Error("the error quotes a secret")
			}
		}
	})
}
