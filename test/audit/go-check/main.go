// Checks a findgate journal and a receipt with Go's own transparency-log code and none of findgate's.
//
//	go run main.go KEY_FILE JOURNAL_FOLDER RECEIPT_FILE
package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func openCheckpoint(signed []byte, verifier note.Verifier) tlog.Tree {
	lines := strings.Split(must(note.Open(signed, note.VerifierList(verifier))).Text, "\n")
	if lines[0] != verifier.Name() {
		log.Fatal("wrong origin")
	}
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

func treeOf(journal []byte) tlog.Tree {
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	lines := bytes.Split(bytes.TrimSuffix(journal, []byte("\n")), []byte("\n"))
	for seq, line := range lines {
		stored = append(stored, must(tlog.StoredHashes(int64(seq), line, reader))...)
	}
	size := int64(len(lines))
	return tlog.Tree{N: size, Hash: must(tlog.TreeHash(size, reader))}
}

func checkReceipt(receipt string, verifier note.Verifier) int64 {
	head, checkpoint, _ := strings.Cut(receipt, "\n\n")
	lines := strings.Split(head, "\n")
	if lines[0] != "c2sp.org/tlog-proof@v1" {
		log.Fatal("wrong header")
	}
	entry := must(base64.StdEncoding.DecodeString(strings.TrimPrefix(lines[1], "extra ")))
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[2], "index "), 10, 64))
	var proof tlog.RecordProof
	for _, line := range lines[3:] {
		proof = append(proof, must(tlog.ParseHash(line)))
	}
	tree := openCheckpoint([]byte(checkpoint), verifier)
	check(tlog.CheckRecord(proof, tree.N, tree.Hash, index, tlog.RecordHash(entry)))
	return index
}

func main() {
	verifier := must(note.NewVerifier(strings.TrimSpace(string(must(os.ReadFile(os.Args[1]))))))
	signed := openCheckpoint(must(os.ReadFile(filepath.Join(os.Args[2], "checkpoint"))), verifier)
	if treeOf(must(os.ReadFile(filepath.Join(os.Args[2], "audit.jsonl")))) != signed {
		log.Fatal("the entries do not have the signed root")
	}
	fmt.Printf("%d entries, receipt for %d\n", signed.N, checkReceipt(string(must(os.ReadFile(os.Args[3]))), verifier))
}
