// Package kubeapi is the operator's Kubernetes client. It logs in with a
// certificate that it mints from the secrets and keeps in memory.
package kubeapi

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/internal/secrets/kubeconfig"
	"github.com/joinery/joinery/internal/version"
)

const (
	// lifetime outlasts any wait. The key ends with the process.
	lifetime       = 30 * 24 * time.Hour
	requestTimeout = 20 * time.Second
)

// Client speaks to one cluster. Its errors are fit to print.
type Client struct {
	endpoint          string
	admin, superAdmin login
	// ahead is how far the API server's clock was ahead of this machine's, at its last reply.
	ahead atomic.Int64
}

// login is one identity.
type login struct {
	*rest.RESTClient
	config *rest.Config
}

// New makes no request.
func New(keys *secrets.Secrets, endpoint string) (c *Client, err error) {
	c = &Client{endpoint: endpoint}
	if c.admin, err = c.login(keys, false); err != nil {
		return nil, err
	}
	c.superAdmin, err = c.login(keys, true)
	return c, err
}

func (c *Client) login(keys *secrets.Secrets, superAdmin bool) (login, error) {
	admin, err := kubeconfig.Mint(keys, kubeconfig.Options{Endpoint: c.endpoint, Lifetime: lifetime, SuperAdmin: superAdmin}, time.Now())
	if err != nil {
		return login{}, err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), coordinationv1.AddToScheme(scheme)); err != nil {
		return login{}, err
	}
	config := admin.REST()
	config.GroupVersion = &corev1.SchemeGroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + ", " + runtime.ContentTypeJSON
	config.UserAgent, config.WarningHandler = "joinery/"+version.Number, rest.NoWarnings{}
	// Requests go one at a time, so they need no limiter.
	config.Timeout, config.QPS = requestTimeout, -1
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return clockReader{next, &c.ahead} })
	client, err := rest.RESTClientFor(config)
	return login{client, config}, err
}

// Now is the time by the API server's clock, to within a second, once it has answered.
func (c *Client) Now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

type clockReader struct {
	next  http.RoundTripper
	ahead *atomic.Int64
}

func (r clockReader) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := r.next.RoundTrip(request)
	if err == nil {
		if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
			r.ahead.Store(int64(time.Until(date)))
		}
	}
	return reply, err
}

// read falls back on system:masters, because administrators get their rights
// only late in founding, and a founder that is stuck before that has most to say.
func (c *Client) read(ctx context.Context, build func(*rest.Request) *rest.Request) rest.Result {
	result := build(c.admin.Get()).MaxRetries(1).Do(ctx)
	if apierrors.IsForbidden(result.Error()) {
		return build(c.superAdmin.Get()).MaxRetries(1).Do(ctx)
	}
	return result
}
