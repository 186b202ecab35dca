#!/usr/bin/env bash
# Runs packages' tests on an emulated Ice Lake, for machines that lack AVX-512 or its VNNI:
#
#	scripts/avx512.sh /boot/vmlinuz ./engine/simd ./engine/encoder
#
# It needs an x86-64 Linux kernel, and Debian's bochs, bochs-term, bochsbios, vgabios, busybox-static,
# cpio, genisoimage, isolinux and syslinux-common. TEST_FLAGS are passed to each test.
set -euo pipefail
kernel=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{root/{proc,tmp},disc}

CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go test -c -tags nodynamic -ldflags=-s -o "$work/root/" "$@"
cp /bin/busybox "$work/root/"
cp "$kernel" "$work/disc/linux"
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 "$work/disc/"
cd "$work"
cat >root/init <<END
#!/busybox sh
/busybox mount -t proc proc /proc
# Go's collector has AVX-512 code of its own, which Bochs 2.7 runs wrongly.
export GOGC=off
status=0
/busybox grep -q avx512_vnni /proc/cpuinfo || status=1
for test in /*.test; do \$test ${TEST_FLAGS:-} || status=1; done
echo "status \$status"
/busybox sleep 1
/busybox reboot -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >disc/initrd

# Bochs 2.7 gives wrong sizes for compacted XSAVE areas, and Linux would turn AVX off.
echo "default linux initrd=initrd console=ttyS0,115200 quiet reboot=t panic=-1 mitigations=off" \
	"clearcpuid=xsaves,xsavec,pku,fsrm cryptomgr.notests" >disc/isolinux.cfg
genisoimage -quiet -o disc.iso -b isolinux.bin -c boot.cat -no-emul-boot -boot-load-size 4 -boot-info-table disc
cat >bochsrc <<END
cpu: model=corei7_icelake_u, ips=200000000, reset_on_triple_fault=0
megs: 1024
display_library: term
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console.txt
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
END
echo continue >debugger
TERM=vt100 bochs -q -f bochsrc -rc debugger </dev/null >screen.txt 2>&1 || true
cat console.txt || tail screen.txt bochs.log
grep -q '^status 0' console.txt
