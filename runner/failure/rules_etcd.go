package failure

var etcdRules = []rule{
	{
		match:  phrases{`database space exceeded`, `alarm:nospace`},
		reason: "EtcdQuotaExceeded", action: Repair, area: inEtcd,
		cause:  "etcd's database has reached its quota",
		advice: "Compact and defragment etcd, then run `etcdctl alarm disarm`.",
	},
	{
		match: phrases{
			`etcdserver: corrupt cluster`, `walpb: crc mismatch`, `wal: (?:crc mismatch|file not found|max entry size)`,
			`failed to (?:recover v3 backend|find database snapshot)`, `snap: snapshot file doesn't exist`,
			`freepages: failed to get all reachable pages`,
			`failed to update; member unknown`,
			`failed to (?:unmarshal|nodetomember).*(?:membership|etcdserver)/`,
			`failed to open database.*snap/db.*(?:invalid database|checksum error)`,
			`database file \S+ .*does not match with snapshot`,
		},
		reason: "EtcdDataDamaged", action: Repair, area: inEtcd,
		cause:  "etcd's data on this machine is damaged",
		advice: "Keep a copy of the data. If the other members have quorum, replace this member, and otherwise restore a snapshot.",
	},
	{
		match: phrases{
			`etcdserver: leader changed`, `etcdserver: not leader`, `possibly due to previous leader failure`,
			`raft proposal dropped`,
		},
		reason: "EtcdLeaderChanged", action: Retry, rank: passing, area: inEtcd,
		cause:  "etcd is electing a leader",
		advice: "Try again: an election takes a few seconds. Frequent elections point to slow disks or a lossy network.",
	},
	{
		match:  phrases{`etcdserver: no leader`},
		reason: "EtcdNoLeader", action: Wait, rank: passing, area: inEtcd,
		cause:  "etcd has no leader",
		advice: "Wait for the election. If it lasts, quorum is lost: bring the stopped control planes back.",
	},
	{
		match: phrases{
			`etcdserver: request timed out`, `etcdserver: too many requests`, `etcdserver: server stopped`,
			`etcdserver: request cancel`, `etcdserver: not capable`,
		},
		reason: "EtcdRequestFailed", action: Retry, rank: passing, area: inEtcd,
		cause:  "etcd was briefly unavailable",
		advice: "Try again. If it keeps happening, check the disks' latency and the network between control planes.",
	},
	{
		match:  phrases{`rejected connection.*(?:bad certificate|does not match any of dnsnames|x509: )`},
		reason: "EtcdCertificateRejected", action: Repair, area: inEtcd,
		cause:  "etcd rejects a peer's or a client's certificate",
		advice: "Check that all control planes share one etcd CA, that their clocks agree, and that each connects from the address in its certificate.",
	},
	{
		match:  phrases{`timeout waiting for etcd cluster to be available`, `etcd cluster is not available`},
		reason: "EtcdUnavailableAfterAdd", action: Wait, rank: symptom, area: inEtcd,
		cause:  "the etcd cluster did not become available after the member was added",
		advice: "Read the etcd container's log with `crictl logs`, and check that ports 2379 and 2380 are open between control planes in both directions.",
	},
	{
		match: phrases{
			`etcd cluster is not healthy`, `failed to dial endpoint`, `error syncing endpoints with etc`,
			`failed to get etcd status`, `\[error externaletcdversion\]`,
			`member \S+ is not healthy`, `waiting for the etcd member list`,
		},
		unless: phrases{`x509: `},
		reason: "EtcdMemberUnhealthy", action: Wait, rank: passing, area: inEtcd,
		cause:  "an etcd member< at {address}> does not answer",
		advice: "Bring that control plane back, and check that port 2379 is open to it. If it is gone for good, delete its Node and remove its etcd member.",
	},
	{
		match: phrases{
			`could not retrieve the list of etcd endpoints`, `doesn't export a "?kubeadm\.kubernetes\.io/etcd`,
			`etcd\.advertise-client-urls"? annotation`, `no etcd pods`,
		},
		unless: phrases{`dial tcp`, `x509: `, `forbidden`, `unauthorized`, `: eof`},
		reason: "EtcdPodsUnlisted", action: Wait, rank: passing, area: inEtcd,
		cause:  "the cluster does not list its etcd pods yet",
		advice: "Wait for the first control plane's kubelet to register them. `kubectl -n kube-system get pods -l component=etcd` shows them.",
	},
	{
		match: phrases{
			`:2379(?:/\S*)?:? (?:connect: )?(?:connection refused|i/o timeout|no route to host|connection timed out)`,
			`:2380(?:/\S*)?:? (?:connect: )?(?:connection refused|i/o timeout|no route to host|connection timed out)`,
			`could not (?:get cluster response from|retrieve cluster information from)`,
			`cannot fetch cluster info from peer urls`, `error creating leases: error creating storage factory`,
			`unable to create storage backend`,
		},
		reason: "EtcdUnreachable", action: Wait, rank: passing, area: inEtcd,
		cause:  "etcd< at {dialled}> cannot be reached",
		advice: "Check that etcd is running there, and that ports 2379 and 2380 are open between control planes.",
	},
	{
		match: phrases{
			`cluster cannot be downgraded`, `invalid downgrade; server version`, `incompatible with current running cluster`,
		},
		reason: "EtcdVersionMismatch", action: Repair, area: inEtcd,
		cause:  "etcd's version does not fit its data or the other members",
		advice: "Run the etcd image that the other control planes run.",
	},
}
