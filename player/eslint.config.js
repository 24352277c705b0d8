import typescript from "typescript-eslint";

export default [
  ...typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "max-len": ["error", 120],
      // halfshade joins the modules by dropping whole lines, so an import has its line to itself.
      "no-restricted-syntax": ["error", "ImportDefaultSpecifier", "ImportNamespaceSpecifier"],
      "object-curly-newline": ["error", { ImportDeclaration: "never" }],
    },
  },
];
