package kubeapi

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/joinery/joinery/internal/node/progress"
)

// explain names the cause and the fix. It leaves out what differs from one try to the next.
func (c *Client) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the API at %s %s", c.endpoint, cause(err))
}

func cause(err error) string {
	const isItUp = "; check that a control plane is up and that this machine may reach the endpoint, or name a control plane with --endpoint"
	netErr, isNet := errors.AsType[net.Error](err)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return "has a name that does not resolve; check its DNS record, or give its address with --endpoint"
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "presents a certificate from another CA; the endpoint leads to another cluster, or these are not its secrets"
	case errors.As(err, new(x509.HostnameError)):
		return "has a certificate for other names; use the cluster's endpoint, a control plane's own address, or one of apiServer.certSANs"
	case errors.As(err, new(x509.CertificateInvalidError)):
		return "has a certificate that is not valid now; check this machine's clock, and `kubeadm certs check-expiration` on a control plane"
	case errors.As(err, new(tls.RecordHeaderError)):
		return "does not speak TLS; check the port, and that the balancer passes TCP through"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refuses connections" + isItUp
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return "has no route to it" + isItUp
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "closes the connection" + isItUp
	case errors.Is(err, context.DeadlineExceeded), isNet && netErr.Timeout():
		return "does not answer" + isItUp
	case apierrors.IsUnauthorized(err):
		return "refuses a certificate from its own CA; check the clocks, and that the balancer passes TCP through"
	default:
		return "failed: " + progress.Clean(err.Error())
	}
}
