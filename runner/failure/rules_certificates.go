package failure

var certificateRules = []rule{
	{
		match:  phrases{`certificate is not valid yet`, `certificate has expired or is not yet valid: current time \S+ is before`},
		reason: "CertificateNotYetValid", action: Wait, area: inAPI,
		cause:  "the clock is behind the certificate's start date",
		advice: "Wait for time synchronisation, and check `timedatectl` on this machine and on the one that made the certificate.",
	},
	{
		match: phrases{
			`certificate has expired or is not yet valid: current time \S+ is after`, `the certificate has expired`,
			`tls: expired certificate`,
		},
		reason: "CertificateExpired", action: Repair, area: inAPI,
		cause:  "a certificate has expired, or the clock is ahead",
		advice: "Check `timedatectl`. If the time is right, run `kubeadm certs check-expiration` on the control planes and renew what has expired.",
	},
	{
		match:  phrases{`certificate has expired or is not yet valid`},
		reason: "CertificateOutsideDates", action: Wait, area: inAPI,
		cause:  "the clock is outside a certificate's dates",
		advice: "Wait for time synchronisation and check `timedatectl`. If the time is right, run `kubeadm certs check-expiration` on the control planes.",
	},
	{
		match: phrases{
			`secret "kubeadm-certs" was not found`, `secrets "kubeadm-certs" (?:not found|is forbidden)`,
			`the secret does not include the required certificate or key`,
		},
		reason: "CertificateSecretMissing", action: Repair,
		cause:  "the kubeadm-certs Secret has expired or is incomplete",
		advice: "Run `kubeadm init phase upload-certs --upload-certs` on a control plane, and join with the new key within two hours.",
	},
	{
		match: phrases{
			`cipher: message authentication failed`, `error decoding (?:secret data with provided|certificate) key`,
			`crypto/aes: invalid key size`, `certificate key must be`,
		},
		reason: "CertificateKeyWrong", action: Repair,
		cause:  "the certificate key does not open the kubeadm-certs Secret",
		advice: "Use the key that the latest `kubeadm init phase upload-certs --upload-certs` printed.",
	},
	{
		match: phrases{
			`data does not contain any valid rsa or ecdsa`, `failed to find (?:any|certificate|"certificate") pem`,
			`unable to parse bytes as pem`, `x509: malformed`, `asn1: (?:syntax|structure) error`, `illegal base64 data`,
			`error loading config file`, `failed to load kubeconfig file .* that already exists`,
			`invalid configuration: no (?:configuration has been provided|server found)`, `failed to find currentcontext in`,
			`invalid kubeconfig file`, `contains an invalid ca cert`, `neither in rsa nor ecdsa format`,
			`could not be parsed as a pem`,
		},
		reason: "CredentialFileDamaged", action: Repair,
		cause:  "a certificate, key or kubeconfig file is damaged<: {path}>",
		advice: "It was probably half written. Move it aside so that kubeadm makes it again, or for a CA copy it from another control plane.",
	},
	{
		match: phrases{
			`private key does not match public key`, `certificate \S+ (?:is )?not signed by (?:corresponding )?ca`,
			`has got the wrong (?:ca cert|api server url)`, `certificate \S+ is invalid: x509`,
			`certificate is not a certificate authority`, `ca certificate .* is not a ca`,
			`exists but does not contain a trusted ca`, `certificate \S+ is not a ca\b`,
		},
		reason: "CertificateMismatch", action: Repair,
		cause:  "a certificate or kubeconfig on disk belongs to another CA, name or address<: {path}>",
		advice: "It is left from an earlier set-up. Move it aside so that kubeadm makes it again from this cluster's CA.",
	},
	{
		match: phrases{
			`failure loading (?:key|certificate) for`, `failure loading \S+ certificate`,
			`couldn't load the (?:certificate|private key|public key) file`, `couldn't load ca certificate`,
			`invalid or incomplete external ca`, `/pki/\S+ no such file`, `unable to load client ca file`,
			`invalid or incomplete external front-proxy ca`, `ca files? (?:do not exist|couldn't be loaded)`,
			`could not load expected certificate`,
		},
		reason: "SharedCertificateMissing", action: Repair,
		cause:  "a shared certificate or key is missing<: {path}>",
		advice: "Every control plane needs the three CAs and the service-account key under /etc/kubernetes/pki. Copy them there, or join with a certificate key.",
	},
	{
		match:  phrases{`unknown private key type ([\w.*]*\w)`},
		reason: "KeyTypeUnsupported", action: Repair,
		cause:  "a key is of a type that Kubernetes does not support<: {1}>",
		advice: "Use an RSA or ECDSA key.",
	},
}
