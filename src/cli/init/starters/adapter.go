// A vecrun adapter: one JSON request a line in, one JSON reply a line out.
//
// Standard output is for replies only. Log with the log package.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
)

// An example. Yours calls the code under test, and only translates.
func parsePort(input json.RawMessage) (any, error) {
	var given struct{ Text *string }
	if err := json.Unmarshal(input, &given); err != nil || given.Text == nil {
		return nil, fmt.Errorf("no text in %s", input)
	}
	rejected, port := *given.Text == "", 0
	for _, digit := range *given.Text {
		port = 10*port + int(digit-'0')
		rejected = rejected || digit < '0' || digit > '9' || port > 65535
	}
	if rejected {
		return map[string]any{"rejected": true}, nil
	}
	return map[string]any{"port": port}, nil
}

var operations = map[string]func(json.RawMessage) (any, error){
	"parse-port": parsePort,
}

// answer gives the reply's one member besides its id.
func answer(name string, input json.RawMessage) (member string, value any) {
	operation, known := operations[name]
	if !known {
		return "unsupported", "no operation " + name
	}
	// A fault costs only its own case.
	defer func() {
		if fault := recover(); fault != nil {
			member, value = "error", fmt.Sprint(fault)
		}
	}()
	output, err := operation(input)
	if err != nil {
		return "error", err.Error()
	}
	text, err := json.Marshal(output)
	if err != nil {
		return "error", err.Error()
	}
	return "output", json.RawMessage(text)
}

func main() {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request struct {
			ID, Operation string
			Input         json.RawMessage
		}
		if err := requests.Decode(&request); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		member, value := answer(request.Operation, request.Input)
		if err := replies.Encode(map[string]any{"id": request.ID, member: value}); err != nil {
			log.Fatal(err)
		}
	}
}
