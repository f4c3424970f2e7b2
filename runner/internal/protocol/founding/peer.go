package founding

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/internal/secrets/pki"
)

const (
	// reportPath has the format's version in it.
	reportPath  = "/joinery/v1/founding"
	kubeletPort = "10250"
	peerLimit   = time.Second
)

// Report is all that a blank machine tells the others. They only ever read it.
type Report struct {
	Self journal.Member `json:"self"`
	// Addresses are those that its plan lists.
	Addresses []string     `json:"addresses"`
	Vote      journal.Vote `json:"vote"`
}

// Peer is what is found at a listed address. The zero Peer is silence.
type Peer struct {
	// Report is set for a blank machine that is ready to found.
	Report *Report
	// Built is set for a machine that runs etcd or a kubelet, and so may hold a member's data.
	Built bool
	// MemberIDs are those that its etcd knows of.
	MemberIDs []string
}

// ServeReport answers on etcd's peer port, to holders of a certificate from the etcd CA, until stop is called.
func ServeReport(ctx context.Context, etcdCA *pki.Authority, host string, report func() Report) (stop func(), err error) {
	config, err := etcdCA.Server("joinery-runner", host)
	if err != nil {
		return nil, err
	}
	config.ClientAuth = tls.RequireAndVerifyClientCert
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, etcd.PeerPort))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+reportPath, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(report()) })
	server := &http.Server{Handler: mux, ReadHeaderTimeout: askLimit, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(tls.NewListener(listener, config)) }()
	return func() { _, _ = listener.Close(), server.Close() }, nil
}

// Peers asks the listed addresses.
type Peers struct{ client *rest.Client }

// NewPeers makes no request.
func NewPeers(etcdCA *pki.Authority) Peers {
	client := rest.New(etcdCA.Client("joinery-runner"), "")
	client.Timeout = peerLimit
	return Peers{client}
}

// Ask finds out what is at host.
func (p Peers) Ask(ctx context.Context, host string) Peer {
	ctx, cancel := context.WithTimeout(ctx, 2*peerLimit)
	defer cancel()
	var report Report
	err := p.client.Do(ctx, http.MethodGet, etcd.PeerURL(host)+reportPath, nil, &report)
	_, unverified := rest.Presented(err)
	switch {
	case err == nil && report.Self.Address == host:
		return Peer{Report: &report}
	case rest.Code(err) != 0 || unverified:
		ids, _ := etcd.MemberIDs(ctx, p.client, host) // without them it is nobody's fellow member
		return Peer{Built: true, MemberIDs: ids}
	default:
		// A member whose etcd is crashing, or has yet to start after a reboot.
		return Peer{Built: rest.Listening(ctx, host, kubeletPort)}
	}
}
