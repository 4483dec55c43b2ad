package vm

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

// setUpNetwork brings up the loopback interface and, if the machine has one, the network.
func setUpNetwork(hasNetwork bool) error {
	// QEMU's own network always has these addresses.
	const nameServer = "10.0.2.3"
	guest := [4]byte{10, 0, 2, 15}
	gateway := [4]byte{10, 0, 2, 2}

	if err := bringUp("lo"); err != nil {
		return err
	}
	if !hasNetwork {
		return nil
	}

	if err := setAddress("eth0", guest); err != nil {
		return err
	}
	if err := bringUp("eth0"); err != nil {
		return err
	}
	if err := addDefaultRoute(gateway); err != nil {
		return err
	}
	return setNameServer(nameServer)
}

func bringUp(name string) error {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}

	request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return configureInterface(unix.SIOCSIFFLAGS, request)
}

func setAddress(name string, address [4]byte) error {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}

	if err := request.SetInet4Addr(address[:]); err != nil {
		return err
	}
	return configureInterface(unix.SIOCSIFADDR, request)
}

func configureInterface(operation uint, request *unix.Ifreq) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)

	return unix.IoctlIfreq(socket, operation, request)
}

// routeRequest is the netlink message that adds a default route; see rtnetlink(7).
type routeRequest struct {
	Header    unix.NlMsghdr
	Route     unix.RtMsg
	Attribute unix.RtAttr
	Gateway   [4]byte
}

func addDefaultRoute(gateway [4]byte) error {
	const attributeSize = unix.SizeofRtAttr + 4 // with its address

	request, err := binary.Append(nil, binary.NativeEndian, routeRequest{
		Header: unix.NlMsghdr{
			Len:   unix.SizeofNlMsghdr + unix.SizeofRtMsg + attributeSize,
			Type:  unix.RTM_NEWROUTE,
			Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE,
		},
		Route: unix.RtMsg{
			Family:   unix.AF_INET,
			Table:    unix.RT_TABLE_MAIN,
			Protocol: unix.RTPROT_BOOT,
			Type:     unix.RTN_UNICAST,
		},
		Attribute: unix.RtAttr{Len: attributeSize, Type: unix.RTA_GATEWAY},
		Gateway:   gateway,
	})
	if err != nil {
		return err
	}

	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(socket)

	return unix.Sendto(socket, request, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK})
}

func setNameServer(address string) error {
	const file = "/etc/resolv.conf"

	if err := os.MkdirAll("/etc", 0o755); err != nil {
		return err
	}
	if err := os.RemoveAll(file); err != nil { // it may be a link to a file that is not there
		return err
	}
	return os.WriteFile(file, []byte("nameserver "+address+"\n"), 0o644)
}
