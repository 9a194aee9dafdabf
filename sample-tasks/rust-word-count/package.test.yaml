cases:
  - name: counts the words of a text
    connections:
      texts: { copy: texts }
    expect:
      variables: { Words: 38, Commonest: the }
      events:
        - { event: progress, text: Counting, percent: 100 }
        - { event: information, text: '38 words, most often "the"' }

  - name: warns of a file without words
    parameters: { File: digits.txt }
    connections:
      texts: { files: { digits.txt: "1 2 3" } }
    expect:
      variables: { Words: 0 }
      events:
        - { event: warning, text: digits.txt has no words }
