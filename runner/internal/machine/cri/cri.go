// Package cri asks the container runtime the few things that the runner needs.
// It frames its gRPC calls itself, because a gRPC library would double the runner's size
// and crictl is not on every image.
package cri

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// ErrDisabled is a runtime that answers but does not offer CRI v1.
var ErrDisabled = errors.New("the container runtime does not serve CRI")

// knownSockets are those that kubeadm looks for, in its order.
var knownSockets = []string{"/var/run/containerd/containerd.sock", "/var/run/crio/crio.sock", "/var/run/cri-dockerd.sock"}

// findSocket returns the path of the configured socket, or else of the first known one that exists.
func findSocket(configured string) string {
	if configured != "" {
		return strings.TrimPrefix(configured, "unix://")
	}
	for _, path := range knownSockets {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return knownSockets[0]
}

// Client talks to one runtime. It is safe for concurrent use.
type Client struct {
	Socket    string
	transport *http.Transport
}

// New returns a Client for kubeadm's criSocket setting, which may be empty.
func New(criSocket string) *Client {
	path := findSocket(criSocket)
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &Client{path, &http.Transport{
		Protocols: &protocols,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		},
	}}
}

// Close drops the connection.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Ping reports whether the runtime is ready for use.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.call(ctx, "RuntimeService/Version", nil)
	return err
}

// Has reports whether an image is on this machine.
func (c *Client) Has(ctx context.Context, image string) (bool, error) {
	found, err := c.query(ctx, "ImageService/ImageStatus", imageRequest(image))
	return len(found) > 0, err
}

// Pull fetches an image, with the runtime's own mirrors and proxies.
func (c *Client) Pull(ctx context.Context, image string) error {
	_, err := c.call(ctx, "ImageService/PullImage", imageRequest(image))
	return err
}

// RemoveImage removes an image, if it is there.
func (c *Client) RemoveImage(ctx context.Context, image string) error {
	_, err := c.call(ctx, "ImageService/RemoveImage", imageRequest(image))
	return err
}

// imageRequest encodes {image: {image: NAME}}, which all image calls take.
func imageRequest(image string) []byte {
	return field(1, field(1, []byte(image)))
}

func (c *Client) query(ctx context.Context, method string, request []byte) ([]message, error) {
	reply, err := c.call(ctx, method, request)
	if err != nil {
		return nil, err
	}
	return results(reply)
}

func (c *Client) call(ctx context.Context, method string, payload []byte) ([]byte, error) {
	const headerSize = 5 // "not compressed", then the length
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(payload))), payload...)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/runtime.v1."+method, bytes.NewReader(frame))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/grpc")
	request.Header.Set("TE", "trailers")
	reply, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return nil, err
	}

	// An error without a body comes in the headers.
	header := func(name string) string { return cmp.Or(reply.Trailer.Get(name), reply.Header.Get(name)) }
	const ok, unimplemented = "0", "12"
	switch code := header("Grpc-Status"); {
	case code == ok && len(body) >= headerSize:
		return body[headerSize:], nil
	case code == unimplemented:
		return nil, ErrDisabled
	default:
		text, _ := url.PathUnescape(header("Grpc-Message"))
		return nil, fmt.Errorf("%s: %s", method, cmp.Or(text, "an empty reply"))
	}
}
