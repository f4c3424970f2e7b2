package founding

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/internal/secrets/pki"
)

const askLimit = 2 * time.Second

// Ask finds out who is at address. It sends no credentials, and needs no quorum there.
func Ask(ctx context.Context, ca *pki.Authority, address string) Answer {
	client := rest.New(ca.Trust(), "")
	client.Timeout = askLimit
	defer client.Close()
	return Classify(ca, client.Do(ctx, http.MethodGet, "https://"+address+"/version", nil, nil))
}

// Classify reads the outcome of a request that trusted ca alone.
func Classify(ca *pki.Authority, err error) Answer {
	cert, unverified := rest.Presented(err)
	switch {
	case err == nil, rest.Code(err) != 0, unverified && ca.Signed(cert):
		return Ours
	case unverified:
		return Foreign
	case errors.As(err, new(*net.DNSError)):
		return Unresolved
	default:
		return Silent
	}
}
