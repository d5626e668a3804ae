// The build loads style sheets as text.
declare module '*.css' {
  const text: string;
  export default text;
}
