package opstest

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/plan"
)

// API keeps objects by their paths, and understands only where a new Lease goes.
type API struct {
	*httptest.Server
	mu      sync.Mutex
	objects map[string]string
	writes  []string
}

func newAPI(t *testing.T, authority plan.Authority) *API {
	ca, err := tls.X509KeyPair([]byte(authority.Cert), []byte(authority.Key))
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter, IPAddresses: []net.IP{net.ParseIP(Address)}}
	if ca.Certificate[0], err = x509.CreateCertificate(rand.Reader, template, ca.Leaf, ca.Leaf.PublicKey, ca.PrivateKey); err != nil {
		t.Fatal(err)
	}
	api := &API{objects: map[string]string{
		"/readyz": "{}", "/version": `{"gitVersion": "v1.34.3"}`, "/api/v1/namespaces/kube-system": `{"metadata": {"uid": "the-uid"}}`,
		"/api/v1/namespaces/kube-system/pods": "{}",
	}}
	api.Server = httptest.NewUnstartedServer(api)
	api.TLS, api.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{{Certificate: ca.Certificate, PrivateKey: ca.PrivateKey}}}, log.New(io.Discard, "", 0)
	api.StartTLS()
	t.Cleanup(api.Close)
	return api
}

// Set stores an object. An empty one is not found.
func (a *API) Set(path, object string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.objects[path] = object
}

// Wrote returns the place, among all writes, of the first that has all these parts, or -1.
func (a *API) Wrote(parts ...string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.IndexFunc(a.writes, func(write string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(write, part) })
	})
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	a.mu.Lock()
	defer a.mu.Unlock()
	if r.Method != http.MethodGet {
		a.writes = append(a.writes, fmt.Sprint(r.Method, " ", r.URL.Path, " ", string(body)))
		if collection, ok := strings.CutSuffix(r.URL.Path, "/leases"); ok {
			var lease kube.Lease
			_ = json.Unmarshal(body, &lease)
			a.objects[collection+"/leases/"+lease.Metadata.Name] = string(body)
		} else if r.Method == http.MethodPut {
			a.objects[r.URL.Path] = string(body)
		}
	} else if body = []byte(a.objects[r.URL.Path]); len(body) == 0 {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = w.Write(body)
}
