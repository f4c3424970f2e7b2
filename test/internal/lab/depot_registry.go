//go:build linux

package lab

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinery/joinery/test/internal/cache"
)

const (
	upstreamRegistry = "registry.k8s.io"

	registryBackend = "127.0.0.1:5000"
	registryConfig  = `version: 0.1
log: {level: warn, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: /srv/registry}}
http: {addr: "` + registryBackend + `", secret: lab}
`
	ociType = "application/vnd.oci.image."
)

// StartRegistry fills a docker-registry, and serves it as [Depot.Registry].
// The first call on a host compiles CoreDNS and flannel, which takes minutes.
func (d *Depot) StartRegistry(ctx context.Context) error {
	l := d.lab
	blobs, err := l.cache.Blobs(ctx, l.image.parts)
	if err != nil {
		return err
	}
	if err := d.disk.Root.WriteFile("/etc/registry.yaml", []byte(registryConfig), 0o644); err != nil {
		return err
	}
	if _, err := d.start(ctx, registryBackend, "/usr/bin/docker-registry", "serve", "/etc/registry.yaml"); err != nil {
		return err
	}
	transport := &http.Transport{DialContext: l.network.Dial}
	p := pusher{client: &http.Client{Transport: transport}, dir: blobs.Dir}
	for _, image := range blobs.Images {
		_, name, _ := strings.Cut(image.RepoTags[0], "/")
		repository, tag, _ := strings.Cut(name, ":")
		for _, repository := range slices.Compact([]string{repository, strings.TrimPrefix(repository, "coredns/")}) {
			if err := p.push(ctx, image, repository, tag); err != nil {
				return fmt.Errorf("pushing %s: %w", name, err)
			}
		}
	}
	front := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registryBackend})
	// A machine that loses power leaves its download cut off.
	front.Transport, front.ErrorLog = transport, log.New(io.Discard, "", 0)
	d.Registry, err = d.serve(RegistryName, registryAddress, front)
	return err
}

// AnswerAsUpstream makes the lab's name server give [Depot.Registry] for kubeadm's default registry.
func (d *Depot) AnswerAsUpstream() { d.lab.DNS.hosts.Store(upstreamRegistry+".", registryAddress) }

// pusher sends layers as they are. The usual tools would compress them, and every machine would pay to undo that.
type pusher struct {
	client *http.Client
	dir    string
}

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int    `json:"size"`
}

func (p pusher) push(ctx context.Context, image cache.ImageFiles, repository, tag string) (err error) {
	base := "http://" + path.Join(registryBackend, "v2", repository)
	manifest := struct {
		SchemaVersion int          `json:"schemaVersion"`
		MediaType     string       `json:"mediaType"`
		Config        descriptor   `json:"config"`
		Layers        []descriptor `json:"layers"`
	}{SchemaVersion: 2, MediaType: ociType + "manifest.v1+json", Layers: make([]descriptor, len(image.Layers))}
	if manifest.Config, err = p.upload(ctx, base, image.Config, "config.v1+json"); err != nil {
		return err
	}
	for i, layer := range image.Layers {
		if manifest.Layers[i], err = p.upload(ctx, base, layer, "layer.v1.tar"); err != nil {
			return err
		}
	}
	data, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	_, err = p.send(ctx, http.MethodPut, base+"/manifests/"+tag, manifest.MediaType, data)
	return err
}

func (p pusher) upload(ctx context.Context, base, file, kind string) (descriptor, error) {
	data, err := os.ReadFile(filepath.Join(p.dir, file))
	if err != nil {
		return descriptor{}, err
	}
	blob := descriptor{ociType + kind, fmt.Sprintf("sha256:%x", sha256.Sum256(data)), len(data)}
	location, err := p.send(ctx, http.MethodPost, base+"/blobs/uploads/", "", nil)
	if err != nil {
		return blob, err
	}
	_, err = p.send(ctx, http.MethodPut, location+"&digest="+blob.Digest, "application/octet-stream", data)
	return blob, err
}

func (p pusher) send(ctx context.Context, method, target, contentType string, body []byte) (location string, err error) {
	request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := p.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("%s: %s", response.Status, reply)
	}
	return response.Header.Get("Location"), err
}
