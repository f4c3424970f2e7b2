package download

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/plan"
)

func TestDirect(t *testing.T) {
	proxy := plan.Proxy{NoProxy: []string{".svc", "example.com", "10.96.0.0/12", "192.0.2.1", "fd00::/64"}}
	for host, want := range map[string]bool{
		"a.b.svc": true, "Example.com": true, "a.example.com": true, "notexample.com": false, "example.com.example": false,
		"10.100.0.1": true, "10.112.0.1": false, "192.0.2.1": true, "192.0.2.11": false, "fd00::5": true,
	} {
		if Direct(proxy, host) != want {
			t.Errorf("%s: want %t", host, want)
		}
	}
}

func TestGetUsesThePlansProxyAndCAs(t *testing.T) {
	origin := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "content") }))
	defer origin.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) }))
	defer proxy.Close()
	ca := []string{string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: origin.Certificate().Raw}))}
	through := strings.Replace(proxy.URL, "//", "//me:hunter2@", 1)
	for want, host := range map[string]plan.Host{
		"content":                       {CACertificates: ca, Proxy: plan.Proxy{URL: through, NoProxy: []string{"127.0.0.1"}}},
		"Proxy Authentication Required": {CACertificates: ca, Proxy: plan.Proxy{URL: through}},
		"unknown authority":             {},
	} {
		data, err := Get(t.Context(), origin.URL+"?signature=hunter2", host)
		if got := fmt.Sprint(string(data), err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
