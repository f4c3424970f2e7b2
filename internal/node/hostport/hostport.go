// Package hostport reads an endpoint as a user writes it, in the spec or on a node. The runner links it.
package hostport

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// maxName and dnsName are Kubernetes' rule for a DNS name.
const maxName = 253

var dnsName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

// Parse returns the one spelling of host[:port]. Its errors say how to mend the text.
func Parse(text string, defaultPort int32) (string, error) {
	if scheme, _, isURL := strings.Cut(text, "://"); isURL {
		return "", fmt.Errorf("expected host[:port], found a URL; remove %q", scheme+"://")
	}
	if _, path, found := strings.Cut(text, "/"); found {
		return "", fmt.Errorf("expected host[:port]; remove %q", "/"+path)
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = text, strconv.Itoa(int(defaultPort))
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", fmt.Errorf("expected a port from 1 to 65535, found %q", port)
	}
	if host, err = ParseHost(host); err != nil {
		return "", err
	}
	return net.JoinHostPort(host, strconv.FormatUint(number, 10)), nil
}

// ParseHost returns the one spelling of a DNS name or an IP address.
func ParseHost(text string) (string, error) {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	if address, err := netip.ParseAddr(text); err == nil {
		if address.IsUnspecified() || address.IsMulticast() || address.Zone() != "" {
			return "", fmt.Errorf("other machines cannot connect to %s; give an address that they can reach", text)
		}
		return address.Unmap().String(), nil
	}
	name := strings.TrimSuffix(strings.ToLower(text), ".")
	switch {
	case name == "":
		return "", errors.New("the host is missing; give a DNS name or an IP address")
	case strings.Trim(name, "0123456789.") == "":
		return "", fmt.Errorf("%q is not an IP address; expected four numbers from 0 to 255, without leading zeros", text)
	case len(name) > maxName || !dnsName.MatchString(name):
		return "", fmt.Errorf("%q is neither an IP address nor a DNS name, which has only letters, digits, hyphens and dots", text)
	}
	return name, nil
}
