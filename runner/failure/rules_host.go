package failure

var hostRules = []rule{
	{
		match: phrases{
			`exec: "([^"]+)": executable file not found`,
			`kube(?:adm|let|ctl): (?:command )?not found`, `: command not found`,
			`kubeadm: command not found`, `fork/exec (\S+): no such file`,
			`failed (?:at step exec spawning|to locate executable) (\S*(?:kubelet|containerd|kubeadm|joinery-runner))`,
		},
		reason: "ProgramMissing", action: Repair, rank: symptom,
		cause:  "a program is not installed<: {1}>",
		advice: "Install it, or put it on root's PATH. If an installation ran before, its error is the real one.",
	},
	{
		match:  phrases{`modprobe: (?:fatal: module (\S+) not found|error: could not insert '?(\w+))`},
		unless: phrases{`configs`, `aufs`},
		reason: "KernelModuleMissing", action: Repair,
		cause:  "a kernel module is missing<: {1}>",
		advice: "Install the modules package of the running kernel, or reboot into the kernel that is installed.",
	},
	{
		match:  phrases{`system has not been booted with systemd`, `no supported init system detected`, `failed to connect to bus`},
		reason: "SystemdNotRunning", action: Repair,
		cause:  "systemd is not running",
		advice: "Use an image that boots with systemd.",
	},
	{
		match: phrases{
			`permission denied`, `operation not permitted`,
			`without desired file permission`,
		},
		when:   phrases{`open /`, `mkdir /`, `stat /`, `exec /`, `chmod /`, `chown /`, `rename /`, `remove /`, `data directory`},
		reason: "PermissionDenied", action: Repair, rank: passing,
		cause:  "access< to {path}> is denied",
		advice: "Run as root, and check the file's mode, noexec mounts and SELinux or AppArmor denials.",
	},
	{
		match:  phrases{`computed checksums? did not match`, `checksum mismatch`, `sha256 mismatch`, `sha-256 mismatch`, `wrong sha-?256`},
		reason: "ChecksumMismatch", action: Repair,
		cause:  "a download does not have the expected checksum",
		advice: "Check that the URL serves the same build that the checksum was taken from, and that no proxy answers in its place.",
	},
	{
		match:  phrases{`requested url returned error: (40[134])`, `error (40[134]): (?:not found|forbidden)`},
		reason: "DownloadRefused", action: Repair,
		cause:  "a download was refused< with HTTP status {1}>",
		advice: "Check the URL, the version in it, and that the file can be read without credentials.",
	},
	{
		match:  phrases{`text file busy`, `resource temporarily unavailable`, `device or resource busy`},
		reason: "ResourceBusy", action: Retry,
		cause:  "a file or another resource is busy< at {path}>",
		advice: "Try again once the other process has finished with it.",
	},
	{
		match:  phrases{`unit (?:file )?(\S+\.(?:service|socket)) (?:not found|does not exist|is masked)`},
		unless: phrases{`to stop`, `to disable`},
		reason: "UnitMissing", action: Repair, rank: symptom,
		cause:  "a systemd unit is missing or masked<: {1}>",
		advice: "Install the package that provides it, or unmask it. If an installation ran before, its error is the real one.",
	},
	{
		match:  phrases{`out of memory: kill(?:ed)? process \d+ \(([^)]+)\)`},
		unless: phrases{`cgroup out of memory`},
		reason: "ProcessOOMKilled", action: Repair, rank: passing,
		cause:  "the kernel killed a process for lack of memory<: {1}>",
		advice: "Use a machine with more memory, or reserve some for the system in the kubelet's configuration.",
	},
	{
		match:  phrases{`not in gzip format`, `gzip: stdin: unexpected end of file`, `does not look like a tar archive`},
		reason: "ArchiveDamaged", action: Repair,
		cause:  "a downloaded archive is cut short or is not an archive",
		advice: "Check its URL, and use curl -fL so that an error page or a redirect is not saved in its place.",
	},
}
