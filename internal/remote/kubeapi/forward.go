package kubeapi

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubewebsocket "k8s.io/client-go/transport/websocket"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/joinery/joinery/internal/node/progress"
)

const (
	// forwardTimeout is what a machine that is off costs.
	forwardTimeout = 4 * time.Second

	// In this protocol each message starts with its channel, and each channel with the port's two bytes.
	forwardProtocol = "v4.channel.k8s.io"
	dataChannel     = 0
)

// ErrNoPod is a pod that the API server or the kubelet does not know.
var ErrNoPod = errors.New("no such pod")

// Forward connects to a port of a pod in kube-system, by way of the API server and the
// pod's kubelet. The connection ends with ctx.
func (c *Client) Forward(ctx context.Context, pod, port string) (net.Conn, error) {
	socket, err := upgrade(ctx, c.admin, pod, port)
	if apierrors.IsForbidden(err) {
		socket, err = upgrade(ctx, c.superAdmin, pod, port)
	}
	switch netErr, isNet := errors.AsType[net.Error](err); {
	case apierrors.IsNotFound(err):
		return nil, ErrNoPod
	case isNet && netErr.Timeout():
		return nil, fmt.Errorf("no answer in %s", forwardTimeout)
	case isNet:
		return nil, c.explain(err)
	case err != nil:
		return nil, errors.New(progress.Clean(err.Error()))
	}
	near, far := net.Pipe()
	context.AfterFunc(ctx, func() { _, _ = socket.Close(), far.Close() })
	go send(socket, far)
	go receive(socket, far)
	return near, nil
}

func upgrade(ctx context.Context, as login, pod, port string) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, forwardTimeout)
	defer cancel()
	url := as.Get().AbsPath("/api/v1/namespaces/kube-system/pods", pod, "portforward").Param("ports", port).URL()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url.String(), nil)
	if err != nil {
		return nil, err
	}
	transport, holder, err := kubewebsocket.RoundTripperFor(as.config)
	if err != nil {
		return nil, err
	}
	socket, err := kubewebsocket.Negotiate(transport, holder, request, forwardProtocol)
	if refusal, ok := errors.AsType[*httpstream.UpgradeFailureError](err); ok {
		err = refusal.Cause
	}
	return socket, err
}

func send(socket *websocket.Conn, from net.Conn) {
	defer socket.Close()
	message := make([]byte, 16<<10)
	message[0] = dataChannel
	for {
		n, err := from.Read(message[1:])
		if err != nil || socket.WriteMessage(websocket.BinaryMessage, message[:1+n]) != nil {
			return
		}
	}
}

// receive drops the error channel: the socket closes after an error, and that tells enough.
func receive(socket *websocket.Conn, to net.Conn) {
	defer to.Close()
	for started := false; ; {
		_, message, err := socket.ReadMessage()
		switch {
		case err != nil:
			return
		case len(message) < 2 || message[0] != dataChannel:
		case !started:
			started = true
		default:
			if _, err := to.Write(message[1:]); err != nil {
				return
			}
		}
	}
}
