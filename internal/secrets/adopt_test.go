package secrets

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/plan"
)

func folder(files map[string]string) fstest.MapFS {
	pki := fstest.MapFS{}
	for name, text := range files {
		pki[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return pki
}

func TestAdoptTakesWhatTheFolderHas(t *testing.T) {
	s, own := newSecrets(t), newSecrets(t)
	before := s.Share(plan.FirstControlPlane)
	adopted, err := s.Adopt(folder(map[string]string{
		"ca.crt":      "\ufeff" + strings.ReplaceAll(own.CA.Cert, "\n", "\r\n"),
		"ca.key":      toPEM("EC PARAMETERS", []byte("P-256")) + own.CA.Key,
		"etcd/ca.crt": "Subject: etcd-ca\n" + own.EtcdCA.Cert,
		"etcd/ca.key": own.EtcdCA.Key,
		"sa.key":      own.FrontProxyCA.Key,
	}), made)
	if err != nil {
		t.Fatal(err)
	}
	read, err := Parse([]byte(adopted.Text()))
	if err != nil {
		t.Fatal(err)
	}
	if read.CA != own.CA || read.EtcdCA != own.EtcdCA || read.FrontProxyCA != s.FrontProxyCA || read.WorkerToken != s.WorkerToken {
		t.Error("the file is not the user's CAs and the rest of the secrets")
	}
	_, key, err := parseKey(read.ServiceAccountKey)
	if cert, _ := parseCert(own.FrontProxyCA.Cert); err != nil || !belongs(key, cert) || !strings.HasPrefix(read.ServiceAccountKey, "-----BEGIN PRIVATE KEY") {
		t.Errorf("the service-account key is not the user's, as PKCS #8 (%v)", err)
	}
	if s.Share(plan.FirstControlPlane) != before {
		t.Error("the original changed")
	}
}

func TestAdoptNamesTheFileAtFault(t *testing.T) {
	s, own := newSecrets(t), newSecrets(t)
	cert, key := own.CA.Cert, own.CA.Key
	expired, err := pki.NewAuthority("old", made.AddDate(-11, 0, 0), made.AddDate(-1, 0, 0))
	if err != nil {
		t.Fatal(err)
	}
	for want, files := range map[string]map[string]string{
		"found none of":                     {"ca.pem": cert},
		"only one of ca.crt and ca.key":     {"ca.crt": cert},
		"ca.crt is not in PEM":              {"ca.crt": "\x30\x82", "ca.key": key},
		"without its chain":                 {"ca.crt": cert + own.EtcdCA.Cert, "ca.key": key},
		"ca.key does not belong to ca.crt":  {"ca.crt": cert, "ca.key": own.EtcdCA.Key},
		"ca.crt is valid only from":         {"ca.crt": expired.Cert, "ca.key": expired.Key},
		"sa.key is not a key that kubeadm":  {"sa.key": strings.ReplaceAll(key, "EC PRIVATE", "ENCRYPTED PRIVATE")},
		"and etcd/ca.crt have the same key": {"ca.crt": cert, "ca.key": key, "etcd/ca.crt": cert, "etcd/ca.key": key},
	} {
		if _, err := s.Adopt(folder(files), made); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAdoptTriesOutAnIntermediate(t *testing.T) {
	s := newSecrets(t)
	root, _ := parseCert(s.CA.Cert)
	_, rootKey, _ := parseKey(s.CA.Key)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	server, client := []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	for _, c := range []struct {
		name, file string
		cert       x509.Certificate
		accepted   bool
	}{
		{"unconstrained", "ca", x509.Certificate{}, true},
		{"both usages", "etcd/ca", x509.Certificate{ExtKeyUsage: append(server, client...)}, true},
		{"servers alone", "ca", x509.Certificate{ExtKeyUsage: server}, false},
		{"clients alone", "etcd/ca", x509.Certificate{ExtKeyUsage: client}, false},
		{"clients alone, for the front proxy", "front-proxy-ca", x509.Certificate{ExtKeyUsage: client}, true},
		{"one domain", "ca", x509.Certificate{PermittedDNSDomains: []string{"example.com"}}, false},
		{"a root signed with SHA-1", "ca", x509.Certificate{SignatureAlgorithm: x509.SHA1WithRSA}, true},
	} {
		cert, parent, signer := &c.cert, root, rootKey
		cert.Subject.CommonName, cert.NotBefore, cert.NotAfter = "own", root.NotBefore, root.NotAfter
		cert.IsCA, cert.BasicConstraintsValid = true, true
		if cert.SignatureAlgorithm == x509.SHA1WithRSA {
			parent, signer = cert, key
		}
		der, err := x509.CreateCertificate(rand.Reader, cert, parent, key.Public(), signer)
		if err != nil {
			t.Fatal(err)
		}
		_, err = s.Adopt(folder(map[string]string{
			c.file + ".crt": toPEM("CERTIFICATE", der), c.file + ".key": toPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)),
		}), made)
		if (err == nil) != c.accepted || err != nil && !strings.Contains(err.Error(), "would refuse what "+c.file+".crt signs") {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}
