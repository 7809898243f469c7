namespace acme { struct Unguarded {}; }
