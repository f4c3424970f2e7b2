package kube

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/joinery/joinery/internal/remote/rest"
)

type server struct {
	*httptest.Server
	address string
	broken  atomic.Bool
}

func serve(t *testing.T, uid string) *server {
	s := new(server)
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if s.broken.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_ = json.NewEncoder(w).Encode(Object{Meta{UID: uid}})
	}))
	t.Cleanup(s.Close)
	s.address = s.Listener.Addr().String()
	return s
}

func TestConnectChoosesAWorkingServerOfThisCluster(t *testing.T) {
	peer, stranger, endpoint := serve(t, "ours"), serve(t, "theirs"), serve(t, "ours")
	routes := Routes{Direct: []string{stranger.address, peer.address}, Endpoint: endpoint.address, UID: "ours"}
	trust := &tls.Config{RootCAs: peer.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	client := New(rest.New(trust, ""), func() Routes { return routes })
	expect := func(when string, want *server) {
		t.Helper()
		if got, _, err := client.Connect(t.Context()); got != want.address {
			t.Errorf("%s: got %q, %v; want %s", when, got, err, want.address)
		}
	}

	expect("at first", peer)
	peer.broken.Store(true)
	expect("with the peer broken", endpoint)
	peer.broken.Store(false)
	expect("with the peer back", peer)

	peer.broken.Store(true)
	if err := client.Ready(t.Context()); rest.Code(err) != http.StatusServiceUnavailable {
		t.Errorf("a request was sent twice, or elsewhere: %v", err)
	}
	if err := client.Ready(t.Context()); err != nil {
		t.Errorf("the next request did not find another way: %v", err)
	}

	routes.Endpoint = stranger.address
	if _, _, err := client.Connect(t.Context()); !errors.Is(err, ErrOtherCluster) {
		t.Errorf("with another cluster behind the endpoint: %v", err)
	}
}
