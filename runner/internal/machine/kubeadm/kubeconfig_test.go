package kubeadm

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestClientCertificate(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	certDER, certErr := x509.CreateCertificate(rand.Reader, new(x509.Certificate), new(x509.Certificate), public, private)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(certErr, keyErr); err != nil {
		t.Fatal(err)
	}
	encode := func(kind string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	cert, key := encode("CERTIFICATE", certDER), encode("PRIVATE KEY", keyDER)
	yaml := fmt.Sprintf("users:\n- user:\n    client-certificate-data: %s\r\n    client-key-data: '%s'", cert, key)
	json := fmt.Sprintf(`{"users":[{"user":{"client-certificate-data":%q,"client-key-data":%q}}]}`, cert, key)

	for text, want := range map[string]string{
		yaml:                               "",
		json:                               "",
		"# client-key-data: AAAA\n" + yaml: "",
		yaml + strings.TrimPrefix(yaml, "users:"):                                                           "exactly one",
		fmt.Sprintf("users: [{user: {client-key-data: !!str %s, client-certificate-data: %s}}]", key, cert): "",
		"token: abc":        "exactly one",
		yaml[:len(yaml)-40]: "damaged",
	} {
		got, err := ClientCertificate([]byte(text))
		if want == "" && (err != nil || got.Leaf == nil) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestWithServerChangesNothingElse(t *testing.T) {
	const kubeconfig = "clusters:\n- cluster:\n    proxy-url: http://proxy\n    server: https://%s\n  name: \"\"\nusers: null\n"
	got, err := WithServer(fmt.Appendf(nil, kubeconfig, "old:1"), "[fd00::1]:6443")
	if want := fmt.Sprintf(kubeconfig, "[fd00::1]:6443"); err != nil || string(got) != want {
		t.Errorf("got %v and\n%s", err, got)
	}
	if _, err := WithServer([]byte("users: [{user: {token: 'secret"), "a:1"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("for a torn file it gave %v", err)
	}
}
