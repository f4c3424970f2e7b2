package download

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/joinery/joinery/runner/plan"
)

// Direct reports whether a host is reached without the proxy.
func Direct(proxy plan.Proxy, host string) bool {
	host = strings.ToLower(host)
	address, err := netip.ParseAddr(host)
	return slices.ContainsFunc(proxy.NoProxy, func(entry string) bool {
		if err != nil {
			return strings.HasSuffix("."+host, "."+strings.TrimPrefix(entry, "."))
		}
		prefix, _ := netip.ParsePrefix(entry)
		return entry == address.String() || prefix.Contains(address)
	})
}

// Environment returns the variables that tell other programs of the proxy, if there is one.
func Environment(proxy plan.Proxy) (variables []string) {
	if proxy.URL == "" {
		return nil
	}
	for _, v := range [][2]string{{"http_proxy", proxy.URL}, {"https_proxy", proxy.URL}, {"no_proxy", strings.Join(proxy.NoProxy, ",")}} {
		variables = append(variables, v[0]+"="+v[1], strings.ToUpper(v[0])+"="+v[1])
	}
	return variables
}

func chooseProxy(proxy plan.Proxy) func(*http.Request) (*url.URL, error) {
	if proxy.URL == "" {
		return http.ProxyFromEnvironment
	}
	return func(request *http.Request) (*url.URL, error) {
		if Direct(proxy, request.URL.Hostname()) {
			return nil, nil
		}
		return url.Parse(proxy.URL)
	}
}
