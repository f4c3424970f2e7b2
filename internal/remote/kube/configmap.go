package kube

import (
	"context"
	"net/http"
)

func configMaps(namespace string) string { return "/api/v1/namespaces/" + namespace + "/configmaps" }

// ConfigMapData reads a ConfigMap's entries. One that does not exist has none.
func (c *Client) ConfigMapData(ctx context.Context, namespace, name string) (map[string]string, error) {
	object, err := get[ConfigMap](ctx, c, configMaps(namespace)+"/"+name)
	if IsNotFound(err) {
		return nil, nil
	}
	return object.Data, err
}

// AddToConfigMap sets entries of a ConfigMap, which it makes if need be.
func (c *Client) AddToConfigMap(ctx context.Context, namespace, name string, data map[string]string) error {
	object := ConfigMap{Metadata: Meta{Name: name}, Data: data}
	if err := c.Do(ctx, http.MethodPatch, configMaps(namespace)+"/"+name, object, nil); !IsNotFound(err) {
		return err
	}
	return c.Do(ctx, http.MethodPost, configMaps(namespace), object, nil)
}
