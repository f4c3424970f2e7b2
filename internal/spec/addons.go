package spec

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/joinery/joinery/internal/render/userdata"
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// MaxFileSize bounds a file that a spec names.
const MaxFileSize = 8 << 20

// Addon is a manifest to apply to a new cluster.
type Addon struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`

	manifest string
}

// AddonPlans returns the add-ons as the runner takes them.
func (s *Spec) AddonPlans() (plans []plan.Addon) {
	for _, addon := range s.Addons {
		plans = append(plans, plan.Addon{Name: addon.Name, Manifest: addon.manifest, URL: addon.URL, SHA256: addon.SHA256})
	}
	return plans
}

func checkAddons(s *Spec, top yamldoc.Place) {
	seen := map[string]bool{}
	for i := range s.Addons {
		addon, at := &s.Addons[i], top.At("addons").Index(i)
		switch name := at.At("name"); {
		case !required(name, addon.Name, "name: flannel"):
		case len(validation.IsDNS1123Subdomain(addon.Name)) > 0:
			name.Errorf("%q is not a valid name; use lower-case letters, digits, hyphens and dots, with a letter or digit at each end", addon.Name)
		case seen[addon.Name]:
			name.Errorf("another add-on is named %q; rename one", addon.Name)
		}
		seen[addon.Name] = true

		switch {
		case (addon.File == "") == (addon.URL == ""):
			at.Errorf("give either file, or url and sha256")
		case addon.URL != "":
			checkAddonURL(at, addon)
		case at.At("sha256").Exists():
			at.At("sha256").KeyErrorf("a file travels inside the userdata and needs no hash; remove it")
		default:
			var err error
			if addon.manifest, err = s.readManifest(addon.File); err != nil {
				at.At("file").Errorf("%v", err)
			}
		}
	}
}

func checkAddonURL(at yamldoc.Place, addon *Addon) {
	if parsed, err := url.Parse(addon.URL); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		at.At("url").Errorf("expected a URL that starts with https:// or http://; for a file on this machine, use file")
	}
	addon.SHA256 = strings.ToLower(strings.TrimPrefix(addon.SHA256, "sha256:"))
	if sum, err := hex.DecodeString(addon.SHA256); err != nil || len(sum) != 32 {
		at.At("sha256").Errorf("expected the 64 hex digits that `curl -fsSL URL | sha256sum` prints; a manifest runs with all rights, so it must be pinned")
	}
}

func (s *Spec) readManifest(name string) (string, error) {
	if strings.Contains(name, "://") {
		return "", errors.New("expected a path, found a URL; use url and sha256")
	}
	data, err := s.readFile(name)
	if err != nil {
		return "", err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	switch {
	case len(data) > MaxFileSize:
		return "", fmt.Errorf("the file is larger than %d MiB; serve it, and give its url and sha256", MaxFileSize>>20)
	case !utf8.Valid(data) || bytes.ContainsRune(data, 0):
		return "", errors.New("the file is not UTF-8 text; save it as that")
	case bytes.Contains(data, []byte(plan.EndpointPlaceholder)) || bytes.Contains(data, []byte(userdata.URLPlaceholder)):
		return "", fmt.Errorf("%s and %s are reserved; take them out of the file", plan.EndpointPlaceholder, userdata.URLPlaceholder)
	}
	return string(data), checkManifest(data)
}

// checkManifest reads a stream as kubectl does.
func checkManifest(data []byte) error {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096)
	for objects := 0; ; {
		var object *metav1.TypeMeta
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF) && objects == 0:
			return errors.New("the file holds no Kubernetes object; fill it in, or remove the add-on")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("object %d of the file cannot be read: %w", objects+1, err)
		case object == nil:
		case object.APIVersion == "" || object.Kind == "":
			return fmt.Errorf("object %d of the file lacks apiVersion or kind; for a Helm chart, give the output of `helm template`", objects+1)
		case object.Kind == "Kustomization" && strings.HasPrefix(object.APIVersion, "kustomize.config.k8s.io/"):
			return errors.New("this is a kustomization; give the output of `kubectl kustomize`")
		default:
			objects++
		}
	}
}
