package plan

// Host says how to prepare the operating system.
type Host struct {
	// CACertificates, in PEM, are trusted beside the system's.
	CACertificates []string `json:"caCertificates,omitempty"`
}
