package rest

import (
	"context"
	"errors"
	"net"
	"net/http"
	"testing"
	"time"
)

func TestSlowResolverIsNotASilentServer(t *testing.T) {
	client := New(nil, "")
	client.Timeout = 200 * time.Millisecond
	// No query leaves the process.
	client.transport.DialContext = (&net.Dialer{Resolver: &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		time.Sleep(client.Timeout * 3 / 2)
		return nil, errors.New("the name server is dead")
	}}}).DialContext
	if err := client.Do(t.Context(), http.MethodGet, "https://api.invalid./", nil, nil); Reason(err) != "its name does not resolve" {
		t.Errorf("got %v", err)
	}
}

func TestSilentServerTimesOut(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client := New(nil, "")
	client.Timeout = 20 * time.Millisecond
	if err := client.Do(t.Context(), http.MethodGet, "https://"+listener.Addr().String(), nil, nil); Reason(err) != "no answer" {
		t.Errorf("got %v", err)
	}
}
