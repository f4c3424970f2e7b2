package plan

// Host says how to prepare the operating system.
type Host struct {
	Packages Packages `json:"packages,omitzero"`
	// RegistryMirrors has, for a registry's host or [AnyRegistry], the URLs to try before it.
	RegistryMirrors map[string][]string `json:"registryMirrors,omitempty"`
	// CACertificates, in PEM, are trusted beside the system's.
	CACertificates []string `json:"caCertificates,omitempty"`
	Proxy          Proxy    `json:"proxy,omitzero"`
	// SELinux is empty, [Keep] or [Permissive].
	SELinux string `json:"selinux,omitempty"`
	// Firewalld is empty, [Keep] or [Disable].
	Firewalld string `json:"firewalld,omitempty"`
}

// The values of [Plan.Install].
const (
	InstallAuto  = "auto"
	InstallNever = "never"
)

// The values of [Host.SELinux] and [Host.Firewalld].
const (
	Keep       = "keep"
	Permissive = "permissive"
	Disable    = "disable"
)

// AnyRegistry stands for every registry that has no mirrors of its own.
const AnyRegistry = "*"

// Packages says where packages come from, if not from their makers.
type Packages struct {
	// Kubernetes stands in for https://pkgs.k8s.io.
	Kubernetes Repository `json:"kubernetes,omitzero"`
	// Containerd stands in for https://download.docker.com.
	Containerd Repository `json:"containerd,omitzero"`
	// ContainerdVersion, if set, is MAJOR.MINOR or MAJOR.MINOR.PATCH.
	ContainerdVersion string `json:"containerdVersion,omitempty"`
}

// Repository is a mirror of a package repository. With neither a key nor a
// fingerprint, it must be signed by the original's key.
type Repository struct {
	URL string `json:"url,omitempty"`
	// Key is an armoured OpenPGP public key. Without it, the mirror's is downloaded.
	Key string `json:"key,omitempty"`
	// Fingerprint is that of the primary key, in upper-case hex.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Proxy is an HTTP proxy for what a machine downloads.
type Proxy struct {
	// URL may hold a password.
	URL string `json:"url,omitempty"`
	// NoProxy lists what is reached directly: addresses, ranges, and names with all below them.
	NoProxy []string `json:"noProxy,omitempty"`
}
