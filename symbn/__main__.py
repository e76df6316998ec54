from symbn.cli import main

raise SystemExit(main())
