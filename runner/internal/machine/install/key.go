package install

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	keyBegin = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	keyEnd   = "-----END PGP PUBLIC KEY BLOCK-----"
)

var errNoKey = errors.New("it is not an armoured OpenPGP public key, or is damaged")

// selectKey returns the key with a fingerprint, or all keys if that is empty. It armours them
// anew, so that the package manager gets nothing that was not looked at here.
func selectKey(armoured, fingerprint string) (string, error) {
	var kept []byte
	var found []string
	keep := false
	for data := dearmour(armoured); len(data) > 0; {
		tag, body, rest, ok := cutPacket(data)
		const secretKey, publicKey = 5, 6
		if !ok || tag == secretKey || tag != publicKey && len(found) == 0 {
			return "", errNoKey
		}
		// Whatever follows a primary key belongs to it.
		if tag == publicKey {
			sum := sha1.Sum(slices.Concat([]byte{0x99, byte(len(body) >> 8), byte(len(body))}, body))
			found = append(found, fmt.Sprintf("%X", sum))
			keep = fingerprint == "" || fingerprint == found[len(found)-1]
		}
		if keep {
			kept = append(kept, data[:len(data)-len(rest)]...)
		}
		data = rest
	}
	switch {
	case len(found) == 0:
		return "", errNoKey
	case len(kept) == 0:
		return "", fmt.Errorf("its fingerprint is %s, not %s", strings.Join(found, " and "), fingerprint)
	default:
		return armour(kept), nil
	}
}

// dearmour returns the packets of every block, or nothing if one is damaged.
func dearmour(text string) (packets []byte) {
	for _, block := range strings.Split(text, keyBegin)[1:] {
		block, _, whole := strings.Cut(block, keyEnd)
		var encoded strings.Builder
		for line := range strings.Lines(block) {
			// Headers have a colon. The checksum is =XXXX.
			if line = strings.TrimSpace(line); !strings.Contains(line, ":") && (len(line) != 5 || line[0] != '=') {
				encoded.WriteString(line)
			}
		}
		data, err := base64.StdEncoding.DecodeString(encoded.String())
		if err != nil || !whole {
			return nil
		}
		packets = append(packets, data...)
	}
	return packets
}

// cutPacket splits off the first packet, as RFC 9580 frames them in its section 4.2.
func cutPacket(data []byte) (tag byte, body, rest []byte, ok bool) {
	var head [6]byte
	copy(head[:], data)
	var start, size uint64
	switch tag = head[0] & 0x3f; {
	case head[0]&0x80 == 0:
		return 0, nil, nil, false
	case head[0]&0x40 == 0 && tag&3 != 3:
		width := uint64(1) << (tag & 3)
		tag, start, size = tag>>2, 1+width, uint64(binary.BigEndian.Uint32(head[1:]))>>(32-8*width)
	case head[0]&0x40 == 0:
		return 0, nil, nil, false
	case head[1] < 192:
		start, size = 2, uint64(head[1])
	case head[1] < 224:
		start, size = 3, uint64(head[1]-192)<<8+uint64(head[2])+192
	case head[1] == 255:
		start, size = 6, uint64(binary.BigEndian.Uint32(head[2:]))
	default:
		return 0, nil, nil, false
	}
	if start+size > uint64(len(data)) {
		return 0, nil, nil, false
	}
	return tag, data[start : start+size], data[start+size:], true
}

// armour adds the checksum, which rpm insists on.
func armour(packets []byte) string {
	text := keyBegin + "\n\n"
	for line := range slices.Chunk(packets, 48) {
		text += base64.StdEncoding.EncodeToString(line) + "\n"
	}
	crc := uint32(0xb704ce)
	for _, b := range packets {
		crc ^= uint32(b) << 16
		for range 8 {
			if crc <<= 1; crc&0x1000000 != 0 {
				crc ^= 0x1864cfb
			}
		}
	}
	return text + "=" + base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, crc)[1:]) + "\n" + keyEnd + "\n"
}
