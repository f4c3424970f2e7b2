package founding

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/secrets/pki"
)

// placeholderName begins the common name of a placeholder's certificate. The journal's ID follows.
const placeholderName = "joinery-placeholder:"

const refusal = `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 503, "message": "the cluster has not been founded yet"}`

var healthPath = regexp.MustCompile(`^/(readyz|livez|healthz)`)

// Placeholder holds the API server's port while that may not start. It refuses
// everybody, and counts the health checks that show a balancer to be up.
type Placeholder struct {
	listener net.Listener
	mu       sync.Mutex
	// probes are counted by their source, so that passing scanners do not add up.
	probes map[string]int
}

// NewPlaceholder listens on port, under the names of hosts.
func NewPlaceholder(ctx context.Context, ca *pki.Authority, id, port string, hosts ...string) (*Placeholder, error) {
	config, err := ca.Server(placeholderName+id, hosts...)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+port)
	if err != nil {
		return nil, err
	}
	p := &Placeholder{listener: listener, probes: map[string]int{}}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(tls.Server(conn, config))
		}
	}()
	return p, nil
}

// Close frees the port.
func (p *Placeholder) Close() { _ = p.listener.Close() }

// Probes returns how many health checks have come from the source that sent the most.
func (p *Placeholder) Probes() (most int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, count := range p.probes {
		most = max(most, count)
	}
	return most
}

func (p *Placeholder) serve(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(askLimit))
	request, err := http.ReadRequest(bufio.NewReader(conn))
	if source, _, _ := net.SplitHostPort(conn.RemoteAddr().String()); isProbe(request, err) {
		p.mu.Lock()
		p.probes[source]++
		p.mu.Unlock()
	}
	if err == nil {
		_ = (&http.Response{
			StatusCode: http.StatusServiceUnavailable, ProtoMajor: 1, ProtoMinor: 1, Close: true,
			Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(refusal)),
		}).Write(conn)
	}
}

// isProbe tells a health check from a client that comes here directly, as the pods of a running
// cluster do for a while after its control plane was rebuilt. A client makes a request, or refuses the certificate.
func isProbe(request *http.Request, err error) bool {
	if err == nil {
		return healthPath.MatchString(request.URL.Path) && !strings.HasPrefix(request.UserAgent(), "joinery")
	}
	failure, ok := errors.AsType[*net.OpError](err)
	return !ok || failure.Op != "remote error"
}
