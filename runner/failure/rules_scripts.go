package failure

// scriptRules know the errors of bash and dash, as from runcmd or a hook.
var scriptRules = []rule{
	{
		match: phrases{
			`syntax error`, `unexpected eof while looking`, `bad substitution`, `illegal option`, `invalid option`,
			`\[\[: not found`, `source: not found`, `bad interpreter`,
		},
		shell:  true,
		reason: "ScriptSyntaxError", action: Repair,
		cause:  "a script is not valid for the shell that runs it<: {path}>",
		advice: "Correct the line that the error names. runcmd runs under /bin/sh, which need not be bash, and CRLF line ends break any script.",
	},
	{
		match:  phrases{`: unbound variable`, `: parameter not set`},
		shell:  true,
		reason: "ScriptVariableUnset", action: Repair,
		cause:  "a script uses a variable that is not set<: {operand}>",
		advice: "Set it in the script. Under cloud-init and systemd even HOME is not set.",
	},
	{
		match:  phrases{`: not found$`, `: command not found`},
		shell:  true,
		reason: "ScriptProgramMissing", action: Repair, rank: symptom,
		cause:  "a script calls a program that is not installed<: {operand}>",
		advice: "Install it, or put it on root's PATH. If an installation ran before, its error is the real one.",
	},
	{
		match:  phrases{`: no such file or directory$`, `: directory nonexistent`},
		shell:  true,
		unless: phrases{`bridge-nf-call`},
		reason: "ScriptFileMissing", action: Repair, rank: symptom,
		cause:  "a script needs a file or directory that does not exist<: {operand}>",
		advice: "Create it first, or use an image that has it. If an earlier command should have made it, that one's error is the real one.",
	},
	{
		match:  phrases{`: permission denied$`},
		shell:  true,
		reason: "ScriptPermissionDenied", action: Repair,
		cause:  "a script is denied access< to {operand}>",
		advice: "Check the file's mode and noexec mounts. In write_files, quote the mode: '0755'.",
	},
}
