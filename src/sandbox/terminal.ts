import { quoted, requireProgram } from '../files/programs.ts';

// This file hands the gate's input and output to a whole agent. They wait on descriptors 6 to 8 until it is up.

/** Says what the agent gets. `terminal` also makes the agent the terminal's foreground job. */
export type Streams = 'terminal' | 'pipes';

/** Writes shell text that gives a process the streams, and the keys that the launcher ignores. */
export const withStreams = (command: string) =>
  `exec env --default-signal=INT,QUIT -- ${command} <&6 >&7 2>&8 6<&- 7>&- 8>&-`;

/** Moves the streams aside. They arrive as descriptors 0 to 2, the only ones that Node makes blocking for a child. */
export const SET_STREAMS_ASIDE = 'exec 8>&2 2>&7 7>&1 1>&6 6<&0 </dev/null';

// This leaves the alternate screen, and undoes margins, colours, a hidden cursor, mouse and keyboard protocols.
const RESET = String.raw`\e7\e[?1049l\e[r\e8\e[m\e(B\e[?7;25h\e[?1000;1002;1003;1004;1006;2004l\e[<u\e[>4m`;

/**
 * Writes shell lines that run the launch as a job of its own, as a person's shell would. So the agent gets the
 * keyboard's signals, and shares no process group with the gate.
 */
export function foregroundScript(root: string): string {
  return `
    stty() { ${quoted(requireProgram('stty', root))} "$@" <&6; }
    # Job control needs the terminal on descriptor 2. It is read-only there, so bash's own notices do not show.
    exec 9>&2 2</dev/tty
    persons=$(stty -g)
    trap '' INT QUIT
    # Descriptor 4 closes if the gate dies. The person's shell may have set its own modes by then, and those keep isig.
    (
      trap '' TSTP TTOU; read -u 4; kill -KILL $$
      printf '${RESET}'; [[ $(stty -a) == *-isig* ]] && stty "$persons"
    ) >&7 3>&- 9>&- &
    watcher=$!
    # Ctrl-Z misses a process in a session of its own, which could go on reading the keys. This stops those too, and
    # lists them with children first, so that no parent wakes to find its child stopped. fg wakes the job's own group.
    stopAll() {
      kill -STOP $1
      for list in /proc/$1/task/*/children; do for child in $(<$list); do stopAll $child; done; done
      [[ $(</proc/$1/stat) =~ ") ".' '[0-9]+" $job " ]] || strays+=" $1"
    }
    # Ctrl-Z has stopped the agent, so the gate's job stops too. In the background, stty waits for the next fg.
    passOnStops() {
      status=$?
      job=$(jobs -sp) strays=
      [[ $job ]] || return
      stopAll $job
      agents=$(stty -g); stty "$persons"
      kill -TSTP 0
      # Job control would hand stty the terminal, though the person's shell has it.
      set +m; stty "$agents"; set -m
      kill -CONT $strays; fg >/dev/null
      passOnStops
    }
    set -m
    "$@" 2>&9 4<&- 9>&-
    passOnStops
    disown $watcher; kill $watcher
    stty "$persons"; printf '${RESET}' >&7
    exit $status`;
}
