#!/usr/bin/env bash
# A one-node Slurm cluster in a scratch folder, for testing via=slurm.
#
#   scripts/slurm.sh start DIR && export SLURM_CONF=DIR/slurm.conf
#   scripts/slurm.sh stop DIR
#
# It needs Debian's slurm-wlm and munge, runs as the caller, and listens on loopback only.
set -euo pipefail
[[ $# == 2 && $1 =~ ^(start|stop)$ ]] || { echo "usage: $0 start|stop DIR" >&2; exit 2; }
dir=$(realpath -m "$2")
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin
port=${SLURM_TEST_PORT:-16817}

fail() { echo "$0: $1" >&2; exit 1; }

# await tries a command for up to 30 seconds.
await() {
	for _ in {1..150}; do
		"$@" && return
		sleep 0.2
	done
	return 1
}

# signal reaches only the daemons whose command lines name this cluster's folder.
signal() { pkill "-$2" -f "^$1 .*$dir/"; }
is_running() { signal "$1" 0; }
is_gone() { ! is_running "$1"; }
is_idle() { [[ $(sinfo -h -o %T 2>/dev/null) == idle ]]; }
has_no_jobs() { [[ -z $(squeue -h) ]]; }

configure() {
	cat >"$SLURM_CONF" <<-END
		ClusterName=egsh
		SlurmctldHost=localhost($address)
		SlurmctldPort=$port
		SlurmdPort=$((port + 1))
		# The daemons listen where the host's name resolves to, and not on every interface.
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		SlurmUser=$(id -un)
		SlurmdUser=$(id -un)
		AuthInfo=socket=$dir/munge.socket
		StateSaveLocation=$dir/state
		SlurmdSpoolDir=$dir/spool
		SlurmctldPidFile=$dir/slurmctld.pid
		SlurmdPidFile=$dir/slurmd.pid
		SlurmctldLogFile=$dir/slurmctld.log
		SlurmdLogFile=$dir/slurmd.log
		ProctrackType=proctrack/linuxproc
		MailProg=/bin/true
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		SlurmdParameters=config_overrides
		NodeName=node NodeAddr=$address NodeHostname=localhost CPUs=4 RealMemory=4096
		PartitionName=main Nodes=node Default=YES
	END
}

start() {
	! is_running slurmctld || fail "a cluster is already running in $dir"
	address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }') || true
	[[ $address == 127.* ]] || fail "Slurm listens where $(hostname) resolves to, and that is not loopback; see /etc/hosts"
	mkdir -p "$dir/state" "$dir/spool"
	configure
	mungekey --create --force --keyfile "$dir/munge.key"
	munged --key-file "$dir/munge.key" --socket "$dir/munge.socket" --pid-file "$dir/munged.pid" \
		--log-file "$dir/munged.log" --seed-file "$dir/munge.seed"
	if ! { slurmctld -c -f "$SLURM_CONF" && slurmd -N node -f "$SLURM_CONF" && await is_idle; }; then
		stop
		fail "the cluster did not start: $(tail "$dir"/slurm*.log)"
	fi
}

stop() {
	if is_running slurmctld; then
		scancel --partition=main && await has_no_jobs || true
	fi
	for daemon in slurmd slurmctld munged; do
		if signal "$daemon" TERM; then
			await is_gone "$daemon" || signal "$daemon" KILL
		fi
	done
}

"$1"
