package cli

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/gorilla/websocket"

	"github.com/joinery/joinery/runner/plan"
)

// serve starts a server for a name and for 127.0.0.1, which takes only its own CA's clients.
func (s *apiServer) serve(authority plan.Authority, name string, handler http.Handler) (address string) {
	ca, err := tls.X509KeyPair([]byte(authority.Cert), []byte(authority.Key))
	s.must(err)
	template := &x509.Certificate{DNSNames: []string{name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter}
	cert, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, ca.Leaf.PublicKey, ca.PrivateKey)
	s.must(err)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: ca.PrivateKey}},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
	}
	server.TLS.ClientCAs.AddCert(ca.Leaf)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	s.t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// addControlPlane adds the Node cp1, with an API server at the port, and a member of etcd.
func (s *apiServer) addControlPlane(port string) {
	keys, err := sharedKeys()
	s.must(err)
	s.addNode("cp1", "node-role.kubernetes.io/control-plane")
	replies := func(bodies map[string]string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, bodies[r.URL.Path]) }
	}
	s.ports = map[string]string{
		"kube-apiserver-cp1:" + port: s.serve(keys.CA, "cp1", replies(nil)),
		"etcd-cp1:2379": s.serve(keys.EtcdCA, "cp1", replies(map[string]string{
			"/v3/maintenance/status":  `{"header": {"cluster_id": "7", "member_id": "1"}}`,
			"/v3/cluster/member/list": `{"members": [{"ID": "1", "name": "cp1", "peerURLs": ["https://[fd00::1]:2380"]}]}`,
			"/health":                 `{"health": "true"}`,
		})),
	}
}

// portForward does what an API server, a kubelet and containerd do between them.
func (s *apiServer) portForward(w http.ResponseWriter, r *http.Request) {
	address, ok := s.ports[r.PathValue("pod")+":"+r.FormValue("ports")]
	if !ok {
		http.Error(w, "error dialing backend: remote error: tls: internal error", http.StatusInternalServerError)
		return
	}
	socket, err := (&websocket.Upgrader{Subprotocols: []string{"v4.channel.k8s.io"}}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		_ = socket.Close()
		return
	}
	go func() {
		defer conn.Close()
		for {
			_, message, err := socket.ReadMessage()
			if err != nil {
				return
			}
			_, _ = conn.Write(message[1:])
		}
	}()
	go func() {
		defer socket.Close()
		for _, first := range []string{"\x00pp", "\x01pp"} {
			_ = socket.WriteMessage(websocket.BinaryMessage, []byte(first))
		}
		for message := make([]byte, 1024); ; {
			n, err := conn.Read(message[1:])
			if err != nil {
				return
			}
			_ = socket.WriteMessage(websocket.BinaryMessage, message[:1+n])
		}
	}()
}
