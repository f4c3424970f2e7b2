package rest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
)

// Reason says in a few words why a request failed. It leaves out what differs
// from one try to the next, such as port numbers.
func Reason(err error) string {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return "its name does not resolve"
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "it presents a certificate from another CA"
	case errors.As(err, new(x509.HostnameError)):
		return "its certificate is for another name"
	case isInvalid && invalid.Reason == x509.Expired:
		return "its certificate is not valid by this machine's clock"
	case errors.As(err, new(tls.RecordHeaderError)):
		return "it does not speak TLS"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return "no route to it"
	case errors.Is(err, context.DeadlineExceeded), isTimeout(err):
		return "no answer"
	case Code(err) != 0:
		return fmt.Sprintf("it answers %d %s", Code(err), http.StatusText(Code(err)))
	default:
		return "it closes the connection"
	}
}

func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}

// Presented returns the certificate of a server that failed verification.
func Presented(err error) (*x509.Certificate, bool) {
	failed, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok || len(failed.UnverifiedCertificates) == 0 {
		return nil, false
	}
	return failed.UnverifiedCertificates[0], true
}
