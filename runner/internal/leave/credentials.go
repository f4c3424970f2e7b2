package leave

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"regexp"
)

// ReadKubeconfig returns the client certificate that a kubeconfig embeds, in YAML or
// in JSON. The runner reads no YAML, so there must be no choice to make. Its errors quote nothing.
func ReadKubeconfig(text []byte) (*tls.Certificate, error) {
	text = regexp.MustCompile(`(?m)^\s*#.*`).ReplaceAll(text, nil)
	var pair [2][]byte
	for i, key := range []string{"client-certificate-data", "client-key-data"} {
		found := regexp.MustCompile(key+`"?: *["']?([A-Za-z0-9+/=]+)`).FindAllSubmatch(text, -1)
		if len(found) != 1 {
			return nil, errors.New("it must hold exactly one " + key)
		}
		pair[i], _ = base64.StdEncoding.DecodeString(string(found[0][1])) // what is damaged fails below
	}
	cert, err := tls.X509KeyPair(pair[0], pair[1])
	if err != nil {
		return nil, errors.New("its client certificate and key are damaged, or do not belong together")
	}
	return &cert, nil
}
