package cloudconfig

import "strings"

// cloud-init's top-level keys that take a boolean, and those that take text.
const (
	topSwitches = `allow_public_ssh_keys apt_reboot_if_required apt_update apt_upgrade
		create_hostname_file disable_ec2_metadata disable_root manage_resolv_conf migrate no_ssh_fingerprints
		package_reboot_if_required package_update package_upgrade prefer_fqdn_over_hostname preserve_hostname
		ssh_deletekeys ssh_quiet_keygen`
	topTexts = `authkey_hash byobu_by_default disable_root_opts final_message fqdn hostname
		locale_configfile password timezone yum_repo_dir`
)

// Where [document] gives no shape, the name of the key decides. switchKeys take a
// boolean, so a bare yes, no, on or off is one. textKeys hold text or lists of text,
// however much a value looks like a number or a boolean.
var (
	switchKeys = strings.Fields(topSwitches + ` accept_host_key append apt_pipelining auto-attach check
		clean cleanup command_required community_enabled condition create_groups defer diff disable_auto_attach
		emit_keys_to_console enabled exec expire force_install full generate_mirrorlists gpgcheck
		grub-pc/install_devices_empty ignore_growroot_disabled install ipv4_nat ipv6_nat layout license-accepted
		list_hosts locale lock-passwd lock_passwd manage_etc_hosts no_create_home no_log_init no_user_group overwrite
		preserve_repositories preserve_sources_list remove-defaults remove_defaults resize_rootfs search_dns show_time
		ssh_pwauth ssh_redirect_user start_service sudo syntax_check system testing_enabled`)
	textKeys = strings.Fields(topTexts + ` commands content expiredate gecos groups hashed_passwd
		inactive keyid label name owner passwd path permissions plain_text_passwd primary_group`)
)
